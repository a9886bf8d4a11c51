# @package _global_
detector: null

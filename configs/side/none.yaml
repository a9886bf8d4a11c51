# @package _global_
side: null

# @package _global_
context: null

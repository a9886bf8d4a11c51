# @package _global_
task: classification

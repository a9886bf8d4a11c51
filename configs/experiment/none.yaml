# @package _global_
# The defaults.

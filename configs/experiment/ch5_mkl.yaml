# @package _global_
defaults:
  - ch5_baseline
  - override /context: mkl

# @package _global_
defaults:
  - override /detector: emas_rescored

task: detection

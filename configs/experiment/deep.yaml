# @package _global_
defaults:
  - override /features: dinov2

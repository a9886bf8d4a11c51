# @package _global_
defaults:
  - ghm_object
  - _self_

pooling:
  background: 3x1  # in the last level, it divides the lowest cluster of the level before

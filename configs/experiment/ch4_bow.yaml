# @package _global_
defaults:
  - ch3_vq
  - _self_

norm:
  equal_cells: false

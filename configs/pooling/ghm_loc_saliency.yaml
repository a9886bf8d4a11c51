# @package _global_
defaults:
  - override /side: saliency

pooling:
  _target_: vocrec.pooling.guided.BalancedPyramid
  grids: [1x1, 2x2]  # ROWSxCOLUMNS, cut so that a grid's cells are equally salient

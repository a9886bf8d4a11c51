# @package _global_
# Section 5.4.1: bags of words of four features at three scales, a pyramid, and the mean of their
# χ² kernels.
defaults:
  - ch3_vq
  - _self_
  - override /features: all

features:
  use: [sift, opponent_sift, hog, lbp]
  sizes: [4, 6, 8]

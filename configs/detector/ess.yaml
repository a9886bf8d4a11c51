# @package _global_
# The same search on histograms of 3,000 words, as in the thesis's Table 6.3.
defaults:
  - emas
  - _self_
  - override /features: sift
  - override /coding: vq

detector:
  context: false
gmm:
  size: 3000

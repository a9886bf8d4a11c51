# @package _global_
defaults:
  - ch3_fisher
  - _self_
  - override /coding: vq
  - override /pooling: spm
  - override /classifier: chi2

gmm:
  size: 4000

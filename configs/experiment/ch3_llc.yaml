# @package _global_
defaults:
  - ch3_fisher
  - _self_
  - override /coding: llc
  - override /pooling: spm

gmm:
  size: 8192

# @package _global_
# DINOv2's patches, for both tasks. It was chosen by cross-validation on VOC 2007 train.
# What it changes in a detector is in detector/tuned.
defaults:
  - override /features: dinov2
  - override /coding: supercoding_best_match
  - override /pooling: global

sample:
  size: 128000
pca:
  dim: 384
gmm:
  size: 256
  iterations: 10
coding:
  words: 6144
  weights: [2, 3]
norm:
  power: 1.0
  per_gaussian: false

# @package _global_
# The most accurate set-up that needs no boxes, by cross-validation on VOC 2007 train.
defaults:
  - override /features: all

features:
  spatial: true
gmm:
  size: 512
flip: true

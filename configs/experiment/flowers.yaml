# @package _global_
# For classes that colour tells apart. It was chosen by cross-validation on Flowers 17.
defaults:
  - override /features: sift_color
  - override /pooling: spm

features:
  sift:
    sizes: [6, 10, 16, 24]
pooling:
  grids: [1x1, 2x2, 4x4]
flip: true

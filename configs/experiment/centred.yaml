# @package _global_
# For images that one centred object fills, as in Caltech-101: larger patches and a finer pyramid.
defaults:
  - override /pooling: spm

features:
  sizes: [6, 10, 16, 24]
pooling:
  grids: [1x1, 2x2, 3x3]
norm:
  equal_cells: true

# @package _global_
# The improved Fisher vector on VLFeat's PHOW features, pinned whatever the defaults are.
features:
  sizes: [4, 6, 8, 10]
  step: 4
  magnification: 6.0
  min_contrast: 0.005
  root: true
pca:
  dim: 80
gmm:
  size: 256
norm:
  power: 0.5
  per_gaussian: false
  l2: true
  equal_cells: true
svm:
  c: 1.0

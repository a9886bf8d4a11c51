# @package _global_
defaults:
  - override /gmm: kmeans

coding:
  _target_: vocrec.coding.sparse.SparseCoding
  penalty: 0.4
gmm:
  size: 1024
norm:
  per_gaussian: false

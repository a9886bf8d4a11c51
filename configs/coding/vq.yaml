# @package _global_
defaults:
  - override /gmm: kmeans

coding:
  _target_: vocrec.coding.vq.Vq
  probes: 12  # null for an exact search
gmm:
  size: 4000
norm:
  per_gaussian: false

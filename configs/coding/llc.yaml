# @package _global_
defaults:
  - override /gmm: kmeans

coding:
  _target_: vocrec.coding.llc.Llc
  neighbours: 5
  ridge: 0.0001
  probes: 20  # null for an exact search
gmm:
  size: 8192
norm:
  per_gaussian: false

# @package _global_
defaults:
  - override /gmm: kmeans

coding:
  _target_: vocrec.coding.best_match.BestMatch
  power: 2.0
gmm:
  size: 2048
norm:
  power: 1.0
  per_gaussian: false

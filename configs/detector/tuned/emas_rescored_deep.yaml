# @package _global_
# What experiment=deep adds for this detector.
defaults:
  - emas_deep
  - _self_

detector:
  candidates: 600
  cuts: 5
  dimensions: [32]
  c: 3.0
  rounds: 1

# @package _global_
defaults:
  - none  # clears the part model that side information brings
  - _self_
  - override /coding: llc

detector:
  _target_: vocrec.regions.method.RegionDetector
  mfg: true  # a mixture of foreground models
  mbg: true  # background regions, with a mixture of models
  crf: true  # pairwise scores of neighbouring labels
  init: lda  # or fixed, or boxes
  moves: 4  # rounds in which held-out models choose the first windows
  rounds: 2  # of the concave-convex procedure
  background: 0.5  # the norm of a background region, where a foreground region has 1
  whole: 0.25  # the whole window's share of the foreground
  power: 0.5  # of the pooled weights
  c: 10.0
  pipeline: {}  # changes to the top-level pipeline, for the detector alone

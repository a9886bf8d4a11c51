# @package _global_
defaults:
  - override /coding: llc

classifier:
  _target_: vocrec.regions.method.Regions
  loc: true  # a latent window; false fixes it
  mfg: true  # a mixture of foreground models
  mbg: true  # background regions, with a mixture of models
  crf: true  # pairwise scores of neighbouring labels
  init: lda  # or fixed, or boxes
  moves: 2  # rounds in which held-out models choose the first windows
  rounds: 2  # of the concave-convex procedure
  background: 0.5  # the norm of a background region, where a foreground region has 1
  whole: 0.5  # the whole window's share of the foreground
  power: 0.5  # of the pooled weights
  pipeline: {}  # changes to the top-level pipeline, for the classifier alone
svm:
  grid: [1.0, 3.0, 10.0]  # above these, the margin is hard anyway

# @package _global_
# Context-SVM, with modes that are clusters of the ambiguous samples (section 5.3.3).
defaults:
  - override /detector: dpm

context:
  _target_: vocrec.context.mixture.Amm
  rounds: 3
  modes: 20
  weight: 0.2  # of the context
  dimensions: 512  # of the PCA that the clusters are found in
  sharpness: 1.0  # a larger one gives a sample to fewer modes
  scores: null  # a folder of another system's result files, to stand for our classifier
  detections: null  # the same for our detector

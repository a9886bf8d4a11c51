# @package _global_
# Context-SVM, with modes that rise and fall with the score (section 5.3.3).
defaults:
  - override /detector: dpm

context:
  _target_: vocrec.context.svm.Lsi
  rounds: 3
  modes: 2
  weight: 0.55  # of the context
  scores: null  # a folder of another system's result files, to stand for our classifier
  detections: null  # the same for our detector

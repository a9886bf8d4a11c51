# @package _global_
# The two tasks' confidences in a class, as independent evidence (section 5.5.4).
defaults:
  - override /detector: dpm

context:
  _target_: vocrec.context.rivals.Fuse
  rounds: 1
  scores: null  # a folder of another system's result files, to stand for our classifier
  detections: null  # the same for our detector

# @package _global_
# A kernel on the context beside the subject's, with learned weights (section 5.5.4).
defaults:
  - override /detector: dpm

context:
  _target_: vocrec.context.rivals.KernelFusion
  rounds: 1
  p: 2.0  # of the weights' norm
  scores: null  # a folder of another system's result files, to stand for our classifier
  detections: null  # the same for our detector

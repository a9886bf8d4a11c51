# @package _global_
# What experiment=deep adds for this detector.
detector:
  pitch: 8
  context: false  # the patches know their surroundings already
  pipeline:
    features: ${features}
    pca: {dim: 64}
    gmm: {size: 32, iterations: 30}
    coding: {_target_: vocrec.coding.fisher.Fisher}

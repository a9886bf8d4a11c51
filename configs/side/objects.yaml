# @package _global_
# A confidence map for each class: `detector` fused with the appearance detector of section 4.4.1.
defaults:
  - /detector/dpm  # unless another is chosen

side:
  _target_: vocrec.stages.side_objects.Objects
  power: 0.35  # of the probabilities
  features: null  # how many of the fused ones the maps guide. The rest are pooled whole
  appearance:  # null leaves `detector` alone
    _target_: vocrec.detection.appearance.Appearance
    windows: 4000
    pitch: 10  # of the lattice that they lie on, in pixels
    word_shares: [1.0, 0.5]  # of gmm.size below, for each feature
    c: 5.0
    rounds: 1  # of hard-negative mining
    negative_overlap: 0.4
    detections: 10
    max_overlap: 0.3
    size_weight: 0.04
    folds: 3
    memory: 2GB
    pipeline:
      features:
        _target_: vocrec.fusion.Fusion
        use: [sift, lbp]
        sift: {_target_: vocrec.features.sift.DenseSift, sizes: [4, 8], step: 6}
        lbp: {_target_: vocrec.features.lbp.DenseLbp, sizes: [4, 8], step: 6}
      sample: {_target_: vocrec.stages.extract.Sampling, size: 256000}
      pca: {_target_: vocrec.features.pca.Pca, dim: 64}
      gmm: {_target_: vocrec.coding.clusters.Kmeans, size: 2000, iterations: 10}
      coding: {_target_: vocrec.coding.vq.Vq, probes: 6}

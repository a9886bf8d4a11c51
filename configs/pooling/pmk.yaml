_target_: vocrec.pooling.pyramid_match.PyramidMatch
depth: 2  # how often the bins of the descriptors are halved

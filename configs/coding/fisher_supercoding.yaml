defaults:
  - fisher@fisher
  - supercoding@supercoding
  - _self_

_target_: vocrec.fusion.Fusion
use: [fisher, supercoding]
weights: []  # equal
min_posterior: 0.01
relevance: 256.0
weighted: false
fisher:
  min_posterior: ${..min_posterior}
supercoding:
  min_posterior: ${..min_posterior}
  relevance: ${..relevance}
  weighted: ${..weighted}

defaults:
  - supercoding@supercoding
  - _self_

_target_: vocrec.fusion.Fusion
use: [supercoding, best_match]
weights: []  # equal
min_posterior: 0.01
relevance: 16.0
weighted: false
power: 2.0
words: 2048  # of best_match's own k-means; gmm.* is for SuperCoding
supercoding:
  min_posterior: ${..min_posterior}
  relevance: ${..relevance}
  weighted: ${..weighted}
best_match:
  _target_: vocrec.coding.best_match.BestMatch
  power: ${..power}
  words: ${..words}

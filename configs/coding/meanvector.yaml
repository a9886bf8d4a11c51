_target_: vocrec.coding.supercoding.MeanVector
min_posterior: 0.01
relevance: 64.0

_target_: vocrec.coding.supercoding.SuperCoding
min_posterior: 0.01
relevance: 256.0
weighted: false

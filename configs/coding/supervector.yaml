_target_: vocrec.coding.supervector.SuperVector
min_posterior: 0.01
balance: 1.0

_target_: ${backend.fisher}
min_posterior: 0.01

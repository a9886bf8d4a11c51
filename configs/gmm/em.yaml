_target_: ${backend.gmm}
size: 256
iterations: 30
tolerance: 0.001
variance_floor: 0.001

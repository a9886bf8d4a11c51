_target_: ${backend.sift}
sizes: [4, 6, 8, 10]
step: 4
magnification: 12.0
min_contrast: 0.005
root: true

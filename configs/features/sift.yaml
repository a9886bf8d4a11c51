_target_: ${backend.sift}
sizes: [4, 6, 8, 10]
step: 4
spatial: false  # true appends the coordinates to each descriptor
magnification: 12.0
min_contrast: 0.005
root: true

defaults:
  - sift@sift
  - color@color
  - hog@hog
  - lbp@lbp
  - opponent_sift@opponent_sift
  - _self_

_target_: vocrec.fusion.Fusion
use: [sift, color, hog, lbp, opponent_sift]
weights: []  # equal
sizes: [4, 6, 8, 10]
step: 4
spatial: false
sift: &grid
  sizes: ${..sizes}
  step: ${..step}
  spatial: ${..spatial}
color: *grid
hog: *grid
lbp: *grid
opponent_sift: *grid

defaults:
  - sift@sift
  - color@color
  - hog@hog
  - lbp@lbp
  - opponent_sift@opponent_sift
  - dinov2@dinov2
  - _self_

_target_: vocrec.fusion.Fusion
use: [sift, color, hog, lbp, opponent_sift]
weights: []  # equal
sizes: [4, 6, 8, 10]
step: 4
spatial: false
magnification: 12.0
min_contrast: 0.005
root: true
model: facebook/dinov2-small
revision: null
side: 448
device: auto

# Each part follows the keys above, unless it is given its own, as in features.color.step=8.
color: &grid
  sizes: ${..sizes}
  step: ${..step}
  spatial: ${..spatial}
hog: *grid
lbp: *grid
sift: &sift
  <<: *grid
  magnification: ${..magnification}
  min_contrast: ${..min_contrast}
  root: ${..root}
opponent_sift: *sift
dinov2:
  model: ${..model}
  revision: ${..revision}
  side: ${..side}
  device: ${..device}

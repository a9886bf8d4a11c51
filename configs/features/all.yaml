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
magnification: 12.0
min_contrast: 0.005
root: true
model: facebook/dinov2-small  # a name on the Hugging Face hub, or a folder
revision: null  # a branch, tag or commit on the hub
side: 448  # the image's longer side, as the network sees it
device: auto  # a GPU if there is one; or cpu, cuda:1, mps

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
  _target_: vocrec.features.dinov2.Dinov2
  model: ${..model}
  revision: ${..revision}
  side: ${..side}
  device: ${..device}

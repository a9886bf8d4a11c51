_target_: vocrec.features.opponent_sift.OpponentSift
sizes: [4, 6, 8, 10]
step: 4
spatial: false
magnification: 12.0
min_contrast: 0.005
root: true

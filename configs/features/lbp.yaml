_target_: vocrec.features.lbp.DenseLbp
sizes: [4, 6, 8, 10]
step: 4
spatial: false

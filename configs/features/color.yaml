_target_: vocrec.features.color.ColorMoments
sizes: [4, 6, 8, 10]
step: 4
spatial: false

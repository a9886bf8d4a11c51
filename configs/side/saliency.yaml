_target_: vocrec.stages.side_saliency.Saliency
shrink: 4  # how many times smaller the image is made first
patch: 11  # its side, in those pixels
step: 2  # between the patches of a map
filters: 64

_target_: vocrec.pooling.pyramid.WholeImage

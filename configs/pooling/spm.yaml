_target_: vocrec.pooling.pyramid.SpatialPyramid
grids: [1x1, 3x1, 2x2]  # ROWSxCOLUMNS

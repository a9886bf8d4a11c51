# @package _global_
defaults:
  - override /side: objects

pooling:
  _target_: vocrec.pooling.guided.Clusters
  levels: [1, 2, 4]  # clusters of the map's values
  per_image: false  # they are those of the training images
  emphasis: 2.0  # a cell's weight in its level is its rank to this power
  sureness: 3.0  # and in one image, times (its mean / its cluster's) to this one

# @package _global_
defaults:
  - override /side: saliency

pooling:
  _target_: vocrec.pooling.guided.Clusters
  levels: [1, 2, 4]  # clusters of the map's values
  per_image: true  # they are each image's own
  emphasis: 2.0  # a cell's weight in its level is its rank to this power

# @package _global_
# The whole system, for both tasks: five features, hierarchical matching of SIFT, and context.
defaults:
  - fused
  - _self_
  - override /pooling: ghm_object
  - override /context: amm

pooling:
  levels: [1, 2]
side:
  features: 1

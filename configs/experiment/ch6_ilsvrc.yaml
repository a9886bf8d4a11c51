# @package _global_
# Section 6.5.2 has twice as many Gaussians for ILSVRC.
defaults:
  - ch6_emas
  - _self_

gmm:
  size: 256

# @package _global_
defaults:
  - ch6_emas
  - override /detector: ess

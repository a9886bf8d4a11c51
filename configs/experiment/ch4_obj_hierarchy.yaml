# @package _global_
defaults:
  - ch4_spm
  - override /pooling: ghm_obj_hierarchy

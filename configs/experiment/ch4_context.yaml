# @package _global_
defaults:
  - ch4_obj_hierarchy
  - override /context: lsi

# @package _global_
# Chapter 4's baseline, whose settings its other presets share: chapter 3's, with the cells weighted
# as in section 4.5.2.
defaults:
  - ch3_fisher
  - _self_
  - override /pooling: spm

norm:
  equal_cells: false

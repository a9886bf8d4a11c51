# @package _global_
defaults:
  - ch3_fisher
  - _self_
  - override /coding: fisher_supercoding

coding:
  relevance: 256.0
  weighted: false

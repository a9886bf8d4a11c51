# @package _global_
defaults:
  - ch3_fisher
  - _self_
  - override /coding: meanvector

coding:
  relevance: 64.0

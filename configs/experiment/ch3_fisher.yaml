# @package _global_
# Chapter 3's settings, which its other presets share: the reference's, with C cross-validated.
defaults:
  - reference
  - _self_

svm:
  c: null

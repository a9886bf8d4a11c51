# @package _global_
# Section 6.5.2, with one window for each class in an image.
defaults:
  - override /task: detection
  - override /detector: emas

sample:
  size: 500000
detector:
  detections: 1
  c: 1.0
  size_weight: 0.0

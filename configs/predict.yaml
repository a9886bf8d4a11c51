defaults:
  - runtime
  - _self_

model: null
images: []  # files, folders or globs
output: null  # a .json or .csv file
draw: null  # a folder for the images with a detector's boxes, or a classifier's cells
side:
  root: null  # the images' masks or heat maps, for a model that was trained with side=folder
network: null  # where its pretrained network is, if that has moved
threshold: null  # the least probability of a box; 0.5 unless given
threads: null  # the cores that this process may use
workdir: runs  # not used

hydra:
  help:
    template: |
      usage: vocrec predict model=FILE images=PATH [PATH ...] [output=FILE] [draw=DIR]

      $CONFIG

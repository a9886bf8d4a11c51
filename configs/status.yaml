defaults:
  - _self_
  - runtime

workdir: runs
stages: []  # all
unused_days: 0

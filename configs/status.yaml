defaults:
  - runtime
  - _self_

workdir: runs
stages: []  # all
unused_days: 0

hydra:
  help:
    template: |
      usage: vocrec status|prune [KEY=VALUE ...]

      $CONFIG

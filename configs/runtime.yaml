# Hydra neither logs nor leaves folders behind, except a sweep's, in the workdir.
defaults:
  - override hydra/job_logging: disabled
  - override hydra/hydra_logging: disabled

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${workdir}/sweeps/${now:%Y-%m-%d_%H-%M-%S_%f}
    subdir: ${hydra.job.num}
  job:
    chdir: false
  help:
    app_name: vocrec
    template: |
      usage: vocrec COMMAND [-m] [KEY=VALUE ...]

      Choose a method with GROUP=OPTION:

      $APP_CONFIG_GROUPS
      Change a setting with KEY=VALUE, such as workdir=/data/runs:

      $CONFIG
      -m sweeps over comma-separated values. --hydra-help lists Hydra's other flags.

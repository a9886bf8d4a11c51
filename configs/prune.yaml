defaults:
  - status
  - _self_

confirm: false  # true removes without asking
dry_run: false

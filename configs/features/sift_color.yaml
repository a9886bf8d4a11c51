defaults:
  - all
  - _self_

use: [sift, color]

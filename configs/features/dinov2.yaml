# As one part of `all`, so that a detector's settings for dense grids pass it by.
defaults:
  - all
  - _self_

use: [dinov2]

"""The generalised distance transform (Felzenszwalb et al. 2010, Eq. 8), and the sum of its maps.

    D(p) = max over d of R(p + d) − a·d² − b·d,    along each axis in turn

As in the authors' release 5, a part moves at most REACH cells. The maximum is then taken directly,
for a group of filters at once, and only at every second p, since roots move by two of its cells.
"""

from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.detection.dpm.fourier import GROUP, Maps
from vocrec.simd import aligned_zeros, load_kernel

if TYPE_CHECKING:
    from vocrec.detection.dpm import _deformation
else:
    _deformation = load_kernel("vocrec.detection.dpm._deformation")

REACH = 4
#: The moves of a part, and one more since its anchor may be odd or even.
TAPS = 2 * REACH + 2


class Springs:
    """For a group of parts: `costs` (parts, 2, 2) are a and b, down and then across."""

    def __init__(self, costs: FloatArray, anchors: IntArray) -> None:
        moves = np.arange(TAPS) - REACH - anchors[..., None] % 2
        table = costs[..., :1] * moves**2 + costs[..., 1:] * moves
        table[np.abs(moves) > REACH] = np.inf
        least = table.min(axis=2, keepdims=True)
        #: What each part gains where all responses are 0. It is left out of the maps.
        self.gains = -least.sum(axis=(1, 2))
        self._table = aligned_zeros(2, TAPS, GROUP)
        self._table[..., : len(costs)] = (table - least).transpose(1, 2, 0)

    def transform(self, responses: Maps, out: Maps) -> Maps:
        """At i, D(2i − REACH − 1 + anchor % 2). `out` is from `room_for`."""
        _deformation.transform(
            responses.values, responses.levels, self._table, out.values, out.levels
        )
        return out


def room_for(responses: Maps) -> Maps:
    shapes = (responses.levels[:, 1:3] + TAPS) // 2
    return Maps.empty(shapes, shapes)


def add_maps(maps: Maps, targets: IntArray, scores: FloatArray, levels: IntArray) -> None:
    """A row of `targets` has a filter's row in `scores`, and its map's (y, x) at their (0, 0)."""
    _deformation.add(maps.values, maps.levels, targets, scores, levels)

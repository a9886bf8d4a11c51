"""Finds the words nearest to points.

Words are kept in groups, and a point is compared only with those of the `probes` groups whose
centres are nearest to it. With one group, or with all of them probed, the search is exact.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vocrec.arrays import FloatArray, IntArray, as_matrix
from vocrec.errors import require
from vocrec.simd import load_kernel, pack_affine, padded

if TYPE_CHECKING:
    from vocrec.coding import _search
else:
    _search = load_kernel("vocrec.coding._search")


class WordSearch:
    def __init__(self, words: FloatArray, groups: IntArray | None = None) -> None:
        """`words` is (words, dimensions), and `groups` has a number for each."""
        self._size = len(words)
        self._origin = words.mean(axis=0, dtype=np.float64).astype(np.float32)
        words = words - self._origin  # far from it, float32 would lose the differences
        groups = np.zeros(len(words), int) if groups is None else groups
        members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
        self._bounds = np.cumsum([0, *(padded(len(each)) for each in members)], dtype=np.intp)
        self._words = np.full(self._bounds[-1], -1)  # in each column
        for start, each in zip(self._bounds, members, strict=False):
            self._words[start : start + len(each)] = each
        centres = np.array([words[each].mean(axis=0) for each in members])
        self._group_panels = _closeness(centres, np.ones(len(centres), bool))
        self._word_panels = _closeness(words[self._words], self._words >= 0)

    def __call__(
        self, points: FloatArray, neighbours: int = 1, probes: int | None = None
    ) -> NDArray[np.uint16]:
        """(points, neighbours), the nearest first. Without `probes`, every group is searched."""
        points, groups = as_matrix(points, len(self._origin)), len(self._bounds) - 1
        require(
            1 <= neighbours <= self._size,
            f"a vocabulary of {self._size:,} words has no {neighbours:,} nearest",
        )
        probes = min(max(probes or groups, neighbours), groups)
        columns = np.full((len(points), neighbours), -1, np.int32)
        panels = self._group_panels, self._word_panels
        _search.nearest(points, self._origin, *panels, self._bounds, probes, columns)
        require(columns.min(initial=0) >= 0, "the points or the words hold NaN or infinity")
        return self._words[columns].astype(np.uint16)


def check_probes(probes: int | None) -> None:
    require(probes is None or probes >= 1, "probes must be at least 1, or null for an exact search")


def _closeness(words: FloatArray, is_real: NDArray[np.bool_]) -> FloatArray:
    """The map from x to x·w − |w|²/2, which is largest for the nearest w."""
    bias = np.where(is_real, -np.vecdot(words, words) / 2, -np.inf)
    return pack_affine(words.T, bias, spare=-np.inf)

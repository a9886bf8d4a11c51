"""The pyramid match kernel (Grauman and Darrell 2005; Chen 2013, section 4.3.3).

The side information is a point's bin in a histogram of the descriptors themselves. Each level
halves the bins of the one before, by the sign of one more principal component. A match that is
first made a level up counts half as much, and a cell counts by its share h of the points. So with
one word and the intersection kernel, for levels 0 to L,

    K = 2^−L + Σ_{l ≥ 1} 2^(l − L − 1) Σ_cell min(h, h')

Any other coding tells apart the points within a cell.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vocrec.errors import require
from vocrec.features.points import Points
from vocrec.pooling.hierarchy import Cells, Hierarchy
from vocrec.pooling.partition import Partition

MOST_DEPTH = 10


@dataclass(frozen=True)
class PyramidMatch:
    depth: int = 2  # the levels after the first

    def __post_init__(self) -> None:
        require(0 <= self.depth <= MOST_DEPTH, f"depth must be from 0 to {MOST_DEPTH}")

    @property
    def cell_count(self) -> int:
        return 2 ** (self.depth + 1) - 1

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        levels, axes = range(self.depth + 1), range(max(self.depth, 1))
        grids = [Cells.grid(*([0.0] * (axis < level) for axis in axes)) for level in levels]
        return Hierarchy.of(grids, [0.5 ** min(self.depth + 1 - k, self.depth) for k in levels])

    def __call__(self, points: Points) -> Partition:
        """The descriptors must have been through the PCA."""
        hierarchy, dimensions = self._hierarchy, points.descriptors.shape[1]
        require(self.depth <= dimensions, f"pooling.depth exceeds pca.dim={dimensions}")
        partition = hierarchy(*points.descriptors.T[: max(self.depth, 1)])
        weights = np.bincount(hierarchy.levels, hierarchy.cells.weights)[hierarchy.levels]
        return replace(partition, shares=weights * partition.sizes / max(len(points), 1))

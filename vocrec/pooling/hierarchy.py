"""Generalised hierarchical matching (Chen 2013, section 4.3.2), which every pooling is a case of.

Side information gives each point a few values, one on each axis: where it lies, how likely it is to
be on an object, or what it looks like. A cell is a box in that space, and a level is a set of cells
that fill it. Only points of one cell are matched, and the cells' kernels are summed (Eq. 4.1):

    K = Σ_level Σ_cell w · κ
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vocrec.arrays import BoolArray, FloatArray, IntArray, Records
from vocrec.features.points import Points
from vocrec.pooling.partition import Partition


@dataclass(frozen=True)
class Cells(Records):
    """A point is in a cell if lower ≤ its side information < upper, on every axis."""

    lower: FloatArray  # (cells, axes)
    upper: FloatArray
    weights: FloatArray  # (cells,)

    @classmethod
    def grid(cls, *cuts: ArrayLike) -> Cells:
        """Of equal weights, from the rising cuts of each axis. The last axis varies fastest."""
        edges = [np.r_[-np.inf, each, np.inf].astype(np.float32) for each in cuts]
        lower = np.array(list(product(*(axis[:-1] for axis in edges))))
        upper = np.array(list(product(*(axis[1:] for axis in edges))))
        return cls(lower, upper, np.ones(len(lower)))

    def weighing(self, total: float) -> Cells:
        return replace(self, weights=total * self.weights / self.weights.sum())

    def within(self, cell: Cells) -> Cells:
        """Cut down to one other."""
        lower, upper = np.maximum(self.lower, cell.lower), np.minimum(self.upper, cell.upper)
        return replace(self, lower=lower, upper=upper)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    cells: Cells  # whose weights sum to 1
    levels: IntArray  # (cells,)

    @classmethod
    def of(cls, levels: Sequence[Cells], weights: Sequence[float] = ()) -> Hierarchy:
        """The cells of a level share its weight. Unless given, all have the same, as in 4.5.2."""
        weights = weights or [1] * len(levels)
        shares = np.divide(weights, sum(weights))
        cells = Cells.concatenated(map(Cells.weighing, levels, shares, strict=True))
        return cls(cells, np.repeat(np.arange(len(levels)), [len(each.weights) for each in levels]))

    def __call__(self, *side: FloatArray) -> Partition:
        """From the points' values on each axis."""
        boxes = np.zeros(len(side[0]), np.intp)
        for cuts, values in zip(self._cuts, side, strict=True):
            if len(cuts):
                boxes *= len(cuts) + 1
                boxes += np.add.reduce(cuts[:, None] <= values, axis=0, dtype=np.int16)
        members, atom_of = self._atoms
        return Partition(atom_of[boxes], members, self.cells.weights, self.levels)

    @cached_property
    def _cuts(self) -> list[FloatArray]:
        """Those of all cells, on each axis. They leave small boxes that no cell divides."""
        return [np.unique(axis[np.isfinite(axis)]) for axis in self.cells.lower.T]

    @cached_property
    def _atoms(self) -> tuple[BoolArray, NDArray[np.int32]]:
        """(cells, atoms), and the atom of each small box. Boxes in the same cells share one."""
        corners, cells = Cells.grid(*self._cuts).lower, self.cells
        inside = (cells.lower[:, None] <= corners) & (corners < cells.upper[:, None])
        members, atom_of = np.unique(inside.all(axis=2), axis=1, return_inverse=True)
        return members, atom_of.astype(np.int32)


def location(points: Points) -> FloatArray:
    """(2, points): how far down and across the image each lies, from 0 to 1."""
    # An image starts half a pixel before its first pixel's centre.
    places = np.add(points.positions.T[::-1], 0.5, dtype=np.float32, order="C")
    places /= np.array(points.size[::-1], np.float32)[:, None]
    return places

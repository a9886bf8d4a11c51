"""Pooling by position: the whole image, or a spatial pyramid (Chen 2013, section 3.4.3)."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.errors import InputError, require
from vocrec.features.points import Points
from vocrec.pooling.partition import Partition

MOST_CUTS = 32


@dataclass(frozen=True)
class WholeImage:
    @property
    def cell_count(self) -> int:
        return 1

    def __call__(self, points: Points) -> Partition:
        return Partition.whole(len(points))


@dataclass(frozen=True)
class SpatialPyramid:
    """Grids are ROWSxCOLUMNS, so 3x1 is three horizontal bands. Cells go row by row.

    Each grid has the same share of the kernel, as each level has in section 4.5.2.
    """

    grids: tuple[str, ...] = ("1x1", "3x1", "2x2")

    def __post_init__(self) -> None:
        require(self._shapes, "grids must list at least one grid, such as [1x1,3x1,2x2]")

    @cached_property
    def _shapes(self) -> list[tuple[int, int]]:
        return [_parse(grid) for grid in self.grids]

    @cached_property
    def _edges(self) -> list[list[Fraction]]:
        """Where atoms start, down and across: at every line of every grid."""
        return [
            sorted({Fraction(line, cuts) for cuts in axis for line in range(cuts)})
            for axis in zip(*self._shapes, strict=True)
        ]

    @cached_property
    def _cells(self) -> BoolArray:
        tops, lefts = self._edges
        levels = []
        for rows, columns in self._shapes:
            cell = [int(y * rows) * columns + int(x * columns) for y in tops for x in lefts]
            levels.append(np.arange(rows * columns)[:, None] == cell)
        return np.vstack(levels)

    @cached_property
    def _shares(self) -> FloatArray:
        counts = np.prod(self._shapes, axis=1)
        return np.repeat(1 / (len(counts) * counts), counts)

    @property
    def cell_count(self) -> int:
        return len(self._cells)

    def __call__(self, points: Points) -> Partition:
        (tops, lefts), (width, height) = self._edges, points.size
        row = _interval(points.positions[:, 1], tops, height)
        column = _interval(points.positions[:, 0], lefts, width)
        return Partition((row * len(lefts) + column).astype(np.int32), self._cells, self._shares)


def _interval(positions: FloatArray, edges: list[Fraction], length: int) -> IntArray:
    # An image starts half a pixel before its first pixel's centre.
    lines = np.array([edge * length - Fraction(1, 2) for edge in edges[1:]], np.float32)
    return np.add.reduce(lines[:, None] <= np.ascontiguousarray(positions), axis=0, dtype=np.int32)


def _parse(grid: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)[xX×](\d+)", grid)
    if not match or not all(1 <= int(cuts) <= MOST_CUTS for cuts in match.groups()):
        raise InputError(f"grids are ROWSxCOLUMNS, each from 1 to {MOST_CUTS}, and not '{grid}'")
    return int(match[1]), int(match[2])

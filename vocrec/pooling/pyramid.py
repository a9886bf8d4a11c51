"""Pooling by position: the whole image, or a spatial pyramid (Chen 2013, section 3.4.3)."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.errors import InputError, require
from vocrec.features.points import Points
from vocrec.pooling.hierarchy import Cells, Hierarchy, location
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
class Grids:
    """Each is a level of ROWSxCOLUMNS, so 3x1 is three horizontal bands. Cells go row by row."""

    grids: tuple[str, ...] = ("1x1", "3x1", "2x2")

    def __post_init__(self) -> None:
        require(self.shapes, "grids must list at least one grid, such as [1x1,3x1,2x2]")

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        return [shape_of(grid) for grid in self.grids]

    @property
    def cell_count(self) -> int:
        return sum(rows * columns for rows, columns in self.shapes)


@dataclass(frozen=True)
class SpatialPyramid(Grids):
    """Hierarchical matching whose side information is the location."""

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return Hierarchy.of([Cells.grid(*map(even_cuts, shape)) for shape in self.shapes])

    def __call__(self, points: Points) -> Partition:
        return self._hierarchy(*location(points))


def even_cuts(parts: int) -> FloatArray:
    return np.arange(1, parts) / parts


def shape_of(grid: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)[xX×](\d+)", grid)
    if not match or not all(1 <= int(cuts) <= MOST_CUTS for cuts in match.groups()):
        raise InputError(f"grids are ROWSxCOLUMNS, each from 1 to {MOST_CUTS}, and not '{grid}'")
    return int(match[1]), int(match[2])

"""Poolings whose side information comes from a map of the image (Chen 2013, section 4.4).

A map is an array (rows, columns) of any size, stretched over the image. Higher values mark what
matters more: an object's confidence, saliency, or a user's mask.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.errors import require
from vocrec.features.points import Points
from vocrec.pooling.hierarchy import Cells, Hierarchy, location
from vocrec.pooling.partition import Partition
from vocrec.pooling.pyramid import Grids, even_cuts, shape_of
from vocrec.pooling.thresholds import is_flat, nested_thresholds

MOST_CLUSTERS = 64
#: A cell's mean counts as at most this many times its cluster's, so that no outlier takes over.
LARGEST_RATIO = 2


class Guided(ABC):
    """A frozen dataclass of settings. Its axes are the map's value, and then down and across."""

    #: The class of what `hierarchy` makes.
    fitted_type: ClassVar[type] = Hierarchy

    @property
    @abstractmethod
    def cell_count(self) -> int: ...

    @property
    def is_fitted(self) -> bool:
        """Whether all images have the same cells, which come of the training images' maps."""
        return False

    @abstractmethod
    def hierarchy(self, side: FloatArray) -> Hierarchy:
        """For one map or, if it `is_fitted`, for values drawn from many."""

    def __call__(
        self, points: Points, side: FloatArray, hierarchy: Hierarchy | None = None
    ) -> Partition:
        """Without a `hierarchy`, the cells are those that suit this very map."""
        side = np.asarray(side, np.float32)
        require(
            side.ndim == 2 and side.size and np.isfinite(side).all(),
            "a map is an array (rows, columns) of finite numbers",
        )
        places, shape = location(points), np.array(side.shape, np.int32)[:, None]
        rows, columns = (places * shape.astype(np.float32)).astype(np.int32).clip(0, shape - 1)
        values = side.ravel().take(rows * side.shape[1] + columns)
        if not hierarchy:
            return self.hierarchy(side)(values, *places)
        return self._weighed(hierarchy(values, *places), hierarchy, side)

    def _weighed(self, partition: Partition, hierarchy: Hierarchy, side: FloatArray) -> Partition:
        """With whatever the map tells of its cells' weights, if these were fitted to others."""
        return partition


@dataclass(frozen=True, eq=False)
class Clustered(Hierarchy):
    least: float  # of the values that it was fitted to
    centres: FloatArray  # (cells,): their mean height above that in each, or 0 in a lowest one


@dataclass(frozen=True)
class Clusters(Guided):
    """GHM Object and GHM Saliency: each level divides the clusters of the map's values further.

    Cells go from low values to high, and their weights are as their ranks to the power `emphasis`.
    In one image, a cell's weight is then multiplied by (its mean / its cluster's)^`sureness`.

    With a `background` grid, it is GHM ObjHierarchy (section 4.4.3): in the last level, that grid
    divides the lowest cluster of the level before, and has a level's weight to itself.
    """

    levels: tuple[int, ...] = (1, 2, 4)  # how many clusters each has
    per_image: bool = False  # for maps whose values cannot be compared between images
    emphasis: float = 2.0
    sureness: float = 3.0
    background: str | None = None

    fitted_type = Clustered

    def __post_init__(self) -> None:
        require(
            self.levels
            and all(1 <= count <= MOST_CLUSTERS for count in self.levels)
            and not any(finer % coarser for coarser, finer in pairwise(self.levels)),
            f"levels must list numbers of clusters up to {MOST_CLUSTERS}, each a multiple of the "
            "one before, such as [1,2,4]",
        )
        require(0 <= self.emphasis <= 10, "emphasis must be from 0 to 10")
        require(0 <= self.sureness <= 10, "sureness must be from 0 to 10")
        require(
            not self.per_image or self.sureness == Clusters.sureness,
            "sureness has no effect when per_image is true. Leave it out.",
        )
        if self.background:
            shape_of(self.background)  # checks the setting

    @property
    def cell_count(self) -> int:
        return len(self.hierarchy(np.zeros(1, np.float32)).levels)

    @property
    def is_fitted(self) -> bool:
        return not self.per_image

    def hierarchy(self, side: FloatArray) -> Clustered:
        levels = [
            replace(Cells.grid(cuts, (), ()), weights=np.arange(1, len(cuts) + 2) ** self.emphasis)
            for cuts in nested_thresholds(side, self.levels)
        ]
        shares = [1] * len(levels)
        if self.background and len(levels) > 1:
            layout = Cells.grid((), *map(even_cuts, shape_of(self.background)))
            parts = [
                layout.within(levels[-2][:1]),
                levels[-1][self.levels[-1] // self.levels[-2] :],
            ]
            parts = [part.weighing(1) for part in parts if len(part.weights)]
            levels[-1], shares[-1] = Cells.concatenated(parts), len(parts)
        plain, least = Hierarchy.of(levels, shares), float(side.min())
        return Clustered(plain.cells, plain.levels, least, _heights(plain.cells, side, least))

    def _weighed(self, partition: Partition, hierarchy: Hierarchy, side: FloatArray) -> Partition:
        assert isinstance(hierarchy, Clustered)
        heights, centres = _heights(hierarchy.cells, side, hierarchy.least), hierarchy.centres
        ratios = np.divide(heights, centres, out=np.ones_like(heights), where=centres > 0)
        factors = np.minimum(ratios, LARGEST_RATIO) ** self.sureness
        return replace(partition, shares=hierarchy.cells.weights * factors)


def _heights(cells: Cells, side: FloatArray, least: float) -> FloatArray:
    """The mean height of each cell's values above `least`, or 0 for a lowest or empty cell."""
    values = np.sort(side, axis=None)
    sums = np.concatenate([[0], (values - least).cumsum(dtype=np.float64)])
    starts, stops = values.searchsorted(cells.lower[:, 0]), values.searchsorted(cells.upper[:, 0])
    means = (sums[stops] - sums[starts]) / np.maximum(stops - starts, 1)
    return np.where(cells.lower[:, 0] > -np.inf, means, 0)


@dataclass(frozen=True)
class BalancedPyramid(Grids, Guided):
    """GHM LocSaliency: a pyramid whose lines move until a grid's cells are equally salient.

    What counts is the map's height above its least value. A flat map gives the spatial pyramid.
    """

    grids: tuple[str, ...] = ("1x1", "2x2")

    def hierarchy(self, side: FloatArray) -> Hierarchy:
        mass = np.ones(side.shape) if is_flat(side) else side.astype(np.float64) - side.min()
        return Hierarchy.of([_balanced(mass, *shape) for shape in self.shapes])


def _balanced(mass: FloatArray, rows: int, columns: int) -> Cells:
    """Bands first, and then the columns of each."""
    downs = _quantiles(mass.sum(axis=1), rows)
    bands, tops = Cells.grid((), downs, ()), np.arange(len(mass))
    parts = []
    for row, (top, bottom) in enumerate(pairwise(len(mass) * np.r_[0, downs, 1])):
        shares = (bottom - tops).clip(0, 1) - (top - tops).clip(0, 1)  # of the map's rows
        across = Cells.grid((), (), _quantiles(shares @ mass, columns))
        parts.append(across.within(bands[row : row + 1]))
    return Cells.concatenated(parts)


def _quantiles(masses: FloatArray, parts: int) -> FloatArray:
    """The cuts, from 0 to 1, that leave equal parts of masses which lie side by side."""
    totals = np.r_[0, masses.cumsum()]
    return np.interp(even_cuts(parts) * totals[-1], totals, np.linspace(0, 1, len(totals)))

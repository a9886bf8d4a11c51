"""What every pooling makes of an image's points."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.errors import require
from vocrec.features.points import Points


@dataclass(frozen=True)
class Partition:
    """Each point lies in one atom, and each cell is a union of atoms. Cells may be empty."""

    atoms: NDArray[np.int32]  # (points,)
    cells: BoolArray  # (cells, atoms)
    shares: FloatArray | None = None  # (cells,): of the kernel, about 1 in all; None for equal ones
    levels: IntArray | None = None  # (cells,): those of one level do not overlap; None for one

    def __post_init__(self) -> None:
        require(
            self.atoms.min(initial=0) >= 0 and self.atoms.max(initial=0) < self.cells.shape[1],
            "every point of a partition must lie in one of its atoms",
        )

    @classmethod
    def whole(cls, points: int) -> Partition:
        return cls(np.zeros(points, np.int32), np.ones((1, 1), bool))

    @property
    def sizes(self) -> IntArray:
        """(cells,): how many points each has."""
        return self.cells @ np.bincount(self.atoms, minlength=self.cells.shape[1])

    def members(self, cell: int) -> BoolArray:
        """Which points are in the cell."""
        return self.cells[cell, self.atoms]


class Pooling(Protocol):
    """A frozen dataclass of settings that partitions points. Their descriptors are projected."""

    @property
    def cell_count(self) -> int: ...

    def __call__(self, points: Points) -> Partition: ...

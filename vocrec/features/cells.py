"""Features that cut a patch into square cells and describe each cell by itself.

Neighbouring patches then share their cells, which `cells.pxi` computes once. Where a patch
overhangs the image, the edge is continued.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np

from vocrec.arrays import Array, ByteArray
from vocrec.features.grid import DenseFeature, Scale


class Cells(Protocol):
    """A kernel that includes `cells.pxi`."""

    def describe(
        self, cell: int, pitch: int, step: int, corner: int, columns: int, rows: int, out: ByteArray
    ) -> None: ...


@dataclass(frozen=True)
class CellFeature(DenseFeature):
    side: ClassVar[int]  # cells along a patch

    @abstractmethod
    def _cells(self, pixels: Any, size: int) -> Cells: ...

    @property
    def _border(self) -> int:
        """Half a bin of overhang, and a cell and a pixel of context."""
        return max(self.sizes) * 5 // 2 + 1

    def _prepare(self, image: Array) -> Any:
        if image.dtype != np.uint8:
            image = np.rint(image * 255).astype(np.uint8)
        borders = [(self._border, self._border)] * 2 + [(0, 0)] * (image.ndim - 2)
        return np.ascontiguousarray(np.pad(image, borders, mode="edge"))

    def _describe(
        self, pixels: Array, width: int, scale: Scale, positions: Array, descriptors: Array
    ) -> int:
        size, columns, rows = scale.size, scale.columns, scale.rows
        cell, corner = 4 * size // self.side, self._border + scale.offset - size // 2
        pitch = math.gcd(cell, self.step)
        self._cells(pixels, size).describe(
            cell, pitch, self.step, corner, columns, rows, descriptors
        )
        grid, centre = (
            positions[: rows * columns].reshape(rows, columns, 2),
            scale.offset + 1.5 * size,
        )
        grid[..., 0] = centre + self.step * np.arange(columns)
        grid[..., 1] = centre + self.step * np.arange(rows)[:, None]
        return rows * columns

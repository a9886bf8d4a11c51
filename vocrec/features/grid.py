"""The grid of points that all dense features share.

For each bin size s there is a point every `step` pixels, and it stands for a patch of 4s × 4s.
The grids are offset so that the centres of all sizes coincide, as in VLFeat's `vl_phow`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from vocrec.arrays import Array, ByteArray, FloatArray
from vocrec.errors import require
from vocrec.features.points import Points

LARGEST_SIZE = 128


@dataclass(frozen=True)
class Scale:
    """The grid of one bin size. Its first point's first bin is centred on (offset, offset)."""

    size: int
    offset: int
    columns: int
    rows: int


@dataclass(frozen=True)
class DenseFeature(ABC):
    """Descriptors of bytes, every `step` pixels for each bin size in `sizes`.

    With `spatial`, each ends with its point's x and y, from 0 to 255 across the image (Chen 2013,
    section 3.4.3).
    """

    sizes: tuple[int, ...] = (4, 6, 8, 10)
    step: int = 4
    spatial: bool = field(default=False, kw_only=True)

    mode: ClassVar[str] = "L"
    length: ClassVar[int]  # of a descriptor, without its coordinates

    def __post_init__(self) -> None:
        require(
            self.sizes and all(1 <= size <= LARGEST_SIZE for size in self.sizes),
            f"sizes must list bin sizes from 1 to {LARGEST_SIZE} pixels, such as [4,6,8,10]",
        )
        require(self.step >= 1, "step must be at least 1")

    @abstractmethod
    def _prepare(self, image: Array) -> Any:
        """The pixels as `_describe` wants them."""

    @abstractmethod
    def _describe(
        self, pixels: Array, width: int, scale: Scale, positions: Array, descriptors: Array
    ) -> int:
        """Fills the start of `positions` and `descriptors`, and returns how many it kept."""

    @property
    def dimensions(self) -> int:
        return self.length + 2 * self.spatial

    def scales(self, width: int, height: int) -> Iterator[Scale]:
        """The grids that fit the image."""
        for size in self.sizes:
            offset = 3 * (max(self.sizes) - size) // 2
            columns, rows = (
                (side - 1 - offset - 3 * size) // self.step + 1 for side in (width, height)
            )
            if columns > 0 and rows > 0:
                yield Scale(size, offset, columns, rows)

    def most_points(self, width: int, height: int) -> int:
        return sum(scale.columns * scale.rows for scale in self.scales(width, height))

    def __call__(self, image: ArrayLike) -> Points:
        """Describes an image of bytes, or of floats in 0..1. Points go by size, row and column."""
        image = np.asarray(image)
        kind, channels = ("grey", ()) if self.mode == "L" else ("colour", (3,))
        require(
            image.ndim >= 2 and image.shape[2:] == channels,
            f"expected a {kind} image (height, width{', 3' * len(channels)}), not {image.shape}",
        )
        require(
            image.dtype == np.uint8 or ((image >= 0) & (image <= 1)).all(),
            f"a {kind} image must be bytes or in 0..1",
        )
        height, width = image.shape[:2]
        capacity = self.most_points(width, height) + 1  # a kernel may scribble on one more
        positions = np.empty((capacity, 2), np.float32)
        descriptors = np.empty((capacity, self.length), np.uint8)
        count, pixels = 0, self._prepare(image) if capacity > 1 else image
        for scale in self.scales(width, height):
            count += self._describe(pixels, width, scale, positions[count:], descriptors[count:])
        positions, descriptors = positions[:count], descriptors[:count]
        if self.spatial:
            descriptors = np.hstack([descriptors, _coordinates(positions, width, height)])
        return Points(positions, descriptors, (width, height))


def _coordinates(positions: FloatArray, width: int, height: int) -> ByteArray:
    return ((positions + 0.5) * 256 / np.array([width, height], np.float32)).astype(np.uint8)

"""Dense SIFT at several scales, as VLFeat's `vl_phow` defines it (Chen 2013, section 3.5).

For each bin size s, the image is smoothed with σ = s/magnification and each gradient's magnitude
is split between the nearest two of 8 orientations. A cell is those 8 planes filtered with a
triangle of half-width s. A descriptor is 4×4 cells, s apart, each weighted by its mean of a
Gaussian window of 1.5 bins. It is L2-normalised and clipped at 0.2, and then either normalised
again or, for RootSIFT, L1-normalised and square-rooted. Values are bytes, min(255, round(512·v)).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from vocrec.arrays import Array, FloatArray
from vocrec.errors import require
from vocrec.features.points import Points
from vocrec.simd import aligned_zeros, load_kernel, padded

if TYPE_CHECKING:
    from vocrec.features import _sift
else:
    _sift = load_kernel("vocrec.features._sift")

WINDOW_BINS = 1.5
LARGEST_SIZE = 128


@dataclass(frozen=True)
class Scale:
    """The grid of one bin size. Its first cell is centred on pixel (offset, offset)."""

    size: int
    offset: int
    columns: int
    rows: int


@dataclass(frozen=True)
class DenseSift:
    """Descriptors every `step` pixels for each bin size in `sizes`.

    Points whose contrast, the mean gradient magnitude of an image in 0..1, is below
    `min_contrast` are dropped. VLFeat's `magnification` is 6; smoothing half as much classifies
    better.
    """

    sizes: tuple[int, ...] = (4, 6, 8, 10)
    step: int = 4
    magnification: float = 12.0
    min_contrast: float = 0.005
    root: bool = True

    dimensions: ClassVar[int] = 128
    mode: ClassVar[str] = "L"

    def __post_init__(self) -> None:
        require(
            self.sizes and all(1 <= size <= LARGEST_SIZE for size in self.sizes),
            f"sizes must list bin sizes from 1 to {LARGEST_SIZE} pixels, such as [4,6,8,10]",
        )
        require(self.step >= 1, "step must be at least 1")
        require(1 <= self.magnification <= 1000, "magnification must be from 1 to 1,000")
        require(0 <= self.min_contrast < 1, "min_contrast must be at least 0 and below 1")

    def scales(self, width: int, height: int) -> Iterator[Scale]:
        """The grids that fit the image, offset so that the centres of all sizes coincide."""
        for size in self.sizes:
            offset = 3 * (max(self.sizes) - size) // 2
            columns, rows = (
                (side - 1 - offset - 3 * size) // self.step + 1 for side in (width, height)
            )
            if columns > 0 and rows > 0:
                yield Scale(size, offset, columns, rows)

    def most_points(self, width: int, height: int) -> int:
        return sum(scale.columns * scale.rows for scale in self.scales(width, height))

    def __call__(self, image: Array) -> Points:
        """Describes a grey image: bytes, or floats in 0..1. Points go by size, row and column."""
        require(image.ndim == 2, f"expected a grey image (height, width), not {image.shape}")
        height, width = image.shape
        grey = aligned_zeros(height, padded(width))
        if image.dtype == np.uint8:
            np.divide(image, np.float32(255), out=grey[:, :width])
        else:
            require(((image >= 0) & (image <= 1)).all(), "a grey image must be bytes or in 0..1")
            grey[:, :width] = image

        capacity = self.most_points(width, height)
        positions = np.empty((capacity, 2), np.float32)
        descriptors = np.empty((capacity, self.dimensions), np.uint8)
        count = 0
        for scale in self.scales(width, height):
            count += self._describe(grey, width, scale, positions[count:], descriptors[count:])
        return Points(positions[:count], descriptors[:count], (width, height))

    def _describe(
        self, grey: FloatArray, width: int, scale: Scale, positions: Array, descriptors: Array
    ) -> int:
        """Fills the start of `positions` and `descriptors`, and returns how many it kept."""
        size = scale.size
        return _sift.describe(
            grey,
            width,
            _gaussian(size / self.magnification),
            _window(size),
            size=size,
            step=self.step,
            pitch=math.gcd(size, self.step),
            offset=scale.offset,
            columns=scale.columns,
            rows=scale.rows,
            min_mass=self.min_contrast * (3 * size + 1) ** 2,
            root=self.root,
            positions=positions,
            descriptors=descriptors,
        )


@cache
def _gaussian(sigma: float) -> FloatArray:
    radius = math.ceil(4 * sigma)
    taps = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return (taps / taps.sum()).astype(np.float32)


@cache
def _window(size: int) -> FloatArray:
    """The weight of each of a descriptor's 128 values."""
    bins = np.arange(4)[:, None] - 1.5 + np.arange(1 - size, size) / size
    means = np.exp(-0.5 * (bins / WINDOW_BINS) ** 2).mean(axis=1)
    return np.repeat(np.outer(means, means), 8).astype(np.float32)

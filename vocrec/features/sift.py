"""Dense SIFT at several scales, as VLFeat's `vl_phow` defines it (Chen 2013, section 3.5).

For each bin size s, the image is smoothed with σ = s/magnification and each gradient's magnitude
is split between the nearest two of 8 orientations. A cell is those 8 planes filtered with a
triangle of half-width s. A descriptor is 4×4 cells, s apart, each weighted by its mean of a
Gaussian window of 1.5 bins. It is L2-normalised and clipped at 0.2, and then either normalised
again or, for RootSIFT, L1-normalised and square-rooted. Values are bytes, min(255, round(512·v)).
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from vocrec.arrays import Array, ByteArray, FloatArray
from vocrec.errors import require
from vocrec.features.grid import DenseFeature, Scale
from vocrec.simd import aligned_zeros, load_kernel, padded

if TYPE_CHECKING:
    from vocrec.features import _sift
else:
    _sift = load_kernel("vocrec.features._sift")

WINDOW_BINS = 1.5


@dataclass(frozen=True)
class DenseSift(DenseFeature):
    """Points whose contrast is below `min_contrast` are dropped.

    Contrast is the mean gradient magnitude of an image in 0..1. VLFeat's `magnification` is 6;
    smoothing half as much classifies better.
    """

    magnification: float = 12.0
    min_contrast: float = 0.005
    root: bool = True

    length: ClassVar[int] = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        require(1 <= self.magnification <= 1000, "magnification must be from 1 to 1,000")
        require(0 <= self.min_contrast < 1, "min_contrast must be at least 0 and below 1")

    def _prepare(self, image: Array) -> Array:
        height, width = image.shape
        grey = aligned_zeros(height, padded(width))
        np.divide(image, np.float32(255 if image.dtype == np.uint8 else 1), out=grey[:, :width])
        return grey

    def _describe(
        self, pixels: Array, width: int, scale: Scale, positions: Array, descriptors: Array
    ) -> int:
        kept = np.zeros((scale.rows, scale.columns), np.uint8)
        return self._describe_plane(
            pixels, width, scale, self.min_contrast, kept, positions, descriptors
        )

    def _describe_plane(
        self,
        plane: FloatArray,
        width: int,
        scale: Scale,
        min_contrast: float,
        kept: ByteArray,
        positions: Array,
        descriptors: Array,
    ) -> int:
        """Keeps the points that `kept` marks, and marks and keeps those with enough contrast."""
        size = scale.size
        return _sift.describe(
            plane,
            width,
            _gaussian(size / self.magnification),
            _window(size),
            size=size,
            step=self.step,
            pitch=math.gcd(size, self.step),
            offset=scale.offset,
            min_mass=min_contrast * (3 * size + 1) ** 2,
            root=self.root,
            kept=kept,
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

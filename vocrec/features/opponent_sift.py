"""Opponent SIFT (van de Sande et al. 2010), as VLFeat's `vl_phow` defines it.

It joins the SIFT descriptors of three channels, each normalised by itself:

    I = 0.3R + 0.59G + 0.11B        (R − G)/√2 + 0.01·I        (R + G − 2B)/√6 + 0.01·I

The trace of I keeps a grey region from being noise. Only the contrast of I decides which points
are kept, so they are those of grey SIFT.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from vocrec.arrays import Array
from vocrec.features.grid import Scale
from vocrec.features.sift import DenseSift
from vocrec.simd import padded_rows

INTENSITY = np.array([0.3, 0.59, 0.11])
CHANNELS = np.array(
    [
        INTENSITY,
        np.array([1, -1, 0]) / math.sqrt(2) + 0.01 * INTENSITY,
        np.array([1, 1, -2]) / math.sqrt(6) + 0.01 * INTENSITY,
    ]
)


@dataclass(frozen=True)
class OpponentSift(DenseSift):
    mode: ClassVar[str] = "RGB"
    length: ClassVar[int] = 3 * DenseSift.length

    def _prepare(self, image: Array) -> Array:
        height, width, _ = image.shape
        mixing = CHANNELS / (255 if image.dtype == np.uint8 else 1)
        # In float32, the trace of I would drown in the rounding of R − G.
        planes = mixing @ image.reshape(-1, 3).T
        return padded_rows(planes.reshape(-1, width)).reshape(3, height, -1)

    def _describe(
        self, pixels: Array, width: int, scale: Scale, positions: Array, descriptors: Array
    ) -> int:
        kept = np.zeros((scale.rows, scale.columns), np.uint8)
        for channel, (plane, part) in enumerate(
            zip(pixels, np.hsplit(descriptors, 3), strict=True)
        ):
            contrast = math.inf if channel else self.min_contrast
            count = self._describe_plane(plane, width, scale, contrast, kept, positions, part)
        return count

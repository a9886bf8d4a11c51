"""An image as adaptable regions meet it: each word's largest weight in each tile of a lattice.

A rectangle of tiles is pooled by taking the largest again, and then scaled to a fixed length. The
power of the normalisation keeps the order of weights, so it can come before the pooling.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vocrec.arrays import FloatArray, IntArray
from vocrec.coding.codes import Codes
from vocrec.features.points import Points


@dataclass(frozen=True)
class Tiles:
    """The words that occur in each tile, row by row. The lattice is square."""

    starts: IntArray  # (tiles + 1,)
    words: NDArray[np.uint16]
    values: NDArray[np.int8]

    @classmethod
    def of(cls, maxima: FloatArray) -> Tiles:
        """From (tiles, words), to within 1/254 of the largest."""
        places = np.flatnonzero(maxima > 0)
        values = maxima.ravel()[places]
        rounded = np.rint(values * (127 / values.max(initial=1e-30))).astype(np.int8)
        starts = np.searchsorted(places, np.arange(len(maxima) + 1) * maxima.shape[1])
        return cls(starts.astype(np.int64), (places % maxima.shape[1]).astype(np.uint16), rounded)

    @property
    def side(self) -> int:
        return math.isqrt(len(self.starts) - 1)


@dataclass(frozen=True)
class Gallery:
    """The tiles of many images, end to end."""

    starts: IntArray  # (images, tiles + 1)
    words: NDArray[np.uint16]
    values: NDArray[np.int8]

    @classmethod
    def of(cls, images: Sequence[Tiles]) -> Gallery:
        starts, words, values = zip(*(vars(each).values() for each in images), strict=True)
        offsets = np.cumsum([0, *map(len, words)])[:-1, None]
        return cls(np.stack(starts) + offsets, np.concatenate(words), np.concatenate(values))

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def side(self) -> int:
        return math.isqrt(self.starts.shape[1] - 1)

    def __getitem__(self, image: int) -> Tiles:
        starts = self.starts[image]
        own = slice(starts[0], starts[-1])
        return Tiles(starts - starts[0], self.words[own], self.values[own])


def tile_maxima(points: Points, codes: Codes, words: int, side: int, power: float) -> FloatArray:
    """(side · side, words): the largest weights, or 0 where none is positive, to that power."""
    codes.check(len(points), words)
    x, y = ((points.positions + 0.5) * side / points.size).astype(np.intp).clip(0, side - 1).T
    maxima = np.zeros((side * side, words), np.float32)
    places = np.repeat((y * side + x) * words, codes.counts) + codes.words
    np.maximum.at(maxima.reshape(-1), places, codes.weights.clip(0) ** power)
    return maxima

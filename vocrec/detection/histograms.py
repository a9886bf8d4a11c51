"""Windows as bags of words (Chen 2013, section 4.4.1).

A window is three bands. In each, every feature has a histogram of words that sums to 1, and each
share h goes through the map of order 1 for the χ² kernel. That map is √h·(a, b·exp(iL log h)), so
the map of n / N is that of the count n, scaled and turned by an amount that a whole band shares.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import FloatArray, IntArray, inverse_root
from vocrec.detection.filters import Filters, Form
from vocrec.detection.scene import Pairs
from vocrec.detection.windows import Description
from vocrec.learning.feature_map import AdditiveMap
from vocrec.simd import aligned_zeros, load_kernel

if TYPE_CHECKING:
    from vocrec.detection import _histograms
else:
    _histograms = load_kernel("vocrec.detection._histograms")

BANDS = 3
MAP = AdditiveMap("chi2", 1)


@dataclass(frozen=True, eq=False)
class Histograms(Description):
    """The words of all features are numbered in turn. A point counts once for each of its words."""

    @property
    def form(self) -> Form:
        return Form(BANDS, sum(len(each.starts) - 1 for each in self.scene.pairs), (MAP.growth,))

    def vectors(self) -> FloatArray:
        parts = [
            share**0.5 * _mapped(np.sqrt(self._histograms(pairs)))
            for pairs, share in zip(self.scene.pairs, self._shares, strict=True)
        ]
        return np.concatenate(parts, axis=2)

    def scores(self, filters: Filters) -> FloatArray:
        """(windows, outputs). The vectors are never held."""
        self.form.check(filters)
        (rows, columns), weights = self.scene.shape, filters.interleaved
        left, top, right, bottom = np.moveaxis(self._bands * ([1, columns + 1] * 2), -1, 0)
        corners = np.stack([top + left, top + right, bottom + right, bottom + left], axis=-1)
        corners, scores = corners.astype(np.int32), aligned_zeros(len(self.boxes), weights.shape[3])
        first, amplitudes = 0, _mapped(np.ones(1, np.float32))[0, [0, 1, 1]]
        for pairs, share in zip(self.scene.pairs, self._shares, strict=True):
            places = (pairs.tiles + pairs.tiles // columns + columns + 2).astype(np.int32)
            tiles = np.bincount(places, minlength=(rows + 1) * (columns + 1))
            totals = tiles.reshape(rows + 1, -1).cumsum(0).cumsum(1).take(corners) @ [1, -1, 1, -1]
            turns = _mapped(inverse_root(totals.astype(np.float32))) * (share**0.5 / amplitudes)
            counts = _mapped(np.sqrt(np.arange(np.diff(pairs.starts).max() + 1, dtype=np.float32)))
            lattice, own = (rows + 1, columns + 1, corners), (weights[:, first:], len(filters))
            _histograms.add_scores(pairs.starts, places, *lattice, counts, turns, *own, scores)
            first += len(pairs.starts) - 1
        return scores[:, : len(filters)] + filters.biases

    @property
    def _shares(self) -> list[float]:
        """Of each feature's histogram in one band."""
        return [channel.share / BANDS for channel in self.scene.channels]

    @cached_property
    def _bands(self) -> IntArray:
        """(bands, windows, 4), in lines of the lattice."""
        left, top, right, bottom = self.scene.lines(self.boxes).T
        lines = top + np.rint(np.outer(np.arange(BANDS + 1) / BANDS, bottom - top)).astype(np.int32)
        return np.stack(np.broadcast_arrays(left, lines[:-1], right, lines[1:]), axis=-1)

    def _histograms(self, pairs: Pairs) -> FloatArray:
        """(windows, bands, words)"""
        (y, x), words = np.divmod(pairs.tiles, self.scene.shape[1]), len(pairs.starts) - 1
        owners = np.repeat(np.arange(words), np.diff(pairs.starts))
        counts = np.zeros((len(self.boxes), BANDS, words), np.float32)
        for band, window in np.ndindex(self._bands.shape[:2]):
            left, top, right, bottom = self._bands[band, window]
            inside = (left <= x) & (x < right) & (top <= y) & (y < bottom)
            counts[window, band] = np.bincount(owners[inside], minlength=words)
        return counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)


def _mapped(roots: FloatArray) -> FloatArray:
    return MAP(roots.reshape(-1, 1)).reshape(*roots.shape, MAP.growth)

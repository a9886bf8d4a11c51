"""How much a figure would vary with another sample of test images: the Poisson bootstrap.

In each draw, every image counts a Poisson(1) number of times. That number depends on the image's
name alone, so any runs or trials that share images are paired, and their differences are sharp.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vocrec.arrays import Array, BoolArray, FloatArray, IntArray
from vocrec.evaluation.precision import RECALLS, Ranked

DRAWS, LEVEL = 1000, 0.95


def draw_weights(names: Sequence[str]) -> FloatArray:
    """(images, draws). Images of one name come and go together."""
    weights = np.empty((len(names), DRAWS), np.float32)
    for row, name in zip(weights, names, strict=True):
        seed = hashlib.sha256(name.encode(errors="backslashreplace")).digest()[:8]
        row[:] = np.random.default_rng(int.from_bytes(seed)).poisson(1, DRAWS)
    return weights


def resampled_share(right: BoolArray, among: BoolArray, weights: FloatArray) -> FloatArray:
    """(draws,): the share of right images `among` some. It is NaN in a draw that has none."""
    return _ratio(weights[right & among].sum(axis=0), weights[among].sum(axis=0))


def resampled_ap(ranked: Ranked, weights: FloatArray, *, eleven_point: bool) -> FloatArray:
    """(draws,): `average_precision`, with every item repeated as often as its image counts."""
    from scipy.sparse import csr_array  # only reports need it

    ends = np.append(0, ranked.hits.nonzero()[0] + 1)
    stretches = np.ones(ends[-1], np.float32), ranked.images[: ends[-1]], ends
    listed = csr_array(stretches, shape=(len(ends) - 1, len(weights))) @ weights  # down to each hit
    gains, sought = weights[ranked.images[ranked.hits]], weights[ranked.sought].sum(axis=0)
    found = gains.cumsum(axis=0, dtype=np.float64)
    precision = found / np.maximum(listed.cumsum(axis=0, dtype=np.float64), 1)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    if not eleven_point:
        return _ratio((envelope * gains).sum(axis=0), sought)
    recall = found / np.maximum(sought, 1)
    firsts = np.array([(recall < least).sum(axis=0) for least in RECALLS])
    heights = np.take_along_axis(np.pad(envelope, [(0, 1), (0, 0)]), firsts, axis=0)
    return np.where(sought > 0, heights.mean(axis=0), np.nan)


def mean_of_known(draws: FloatArray, sizes: IntArray | None = None) -> FloatArray:
    """Of (things, draws), over the things that each draw has."""
    known = ~np.isnan(draws) * (1 if sizes is None else sizes[:, None])
    return _ratio((np.nan_to_num(draws) * known).sum(axis=0), known.sum(axis=0))


def _ratio(part: FloatArray, whole: Array) -> FloatArray:
    return np.divide(part, whole, out=np.full(len(whole), np.nan), where=whole > 0)


@dataclass(frozen=True)
class Estimate:
    value: float
    draws: FloatArray | None = None
    least: float = 0  # that it can be; the most is 1

    def __sub__(self, other: Estimate) -> Estimate:
        draws = None if self.draws is None or other.draws is None else self.draws - other.draws
        return Estimate(self.value - other.value, draws, least=-1)

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """The draws' percentiles, moved so that their median is the value.

        Interpolated precision is higher in resamples, and a mean over classes keeps that bias.
        """
        if self.draws is None or np.isnan(self.draws).all():
            return None
        low, middle, high = np.nanquantile(self.draws, [(1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2])
        return max(self.least, self.value + low - middle), min(1, self.value + high - middle)

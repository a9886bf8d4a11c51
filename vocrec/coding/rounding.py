"""Coded points in one byte a value, so that they can be stored and read again many times.

A point is kept as its offset from its first word's mean, in steps that are a share of that word's
deviation. So a narrow Gaussian's points are as exact, for its statistics, as a wide one's.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vocrec.arrays import Array, FloatArray, as_matrix
from vocrec.coding.codes import Codes
from vocrec.coding.gmm import Mixture
from vocrec.simd import aligned_empty, load_kernel

if TYPE_CHECKING:
    from vocrec.coding import _rounding
else:
    _rounding = load_kernel("vocrec.coding._rounding")

#: In deviations. An offset of more than 127 steps is cut short.
STEP = 1 / 12


def rounded(mixture: Mixture, points: FloatArray, codes: Codes) -> NDArray[np.int8]:
    points = as_matrix(points, mixture.means.shape[1])
    words, means, steps = _origins(mixture, codes, len(points))
    out = np.empty(points.shape, np.int8)
    _rounding.to_steps(points, words, means, 1 / steps, out)
    return out


def restored(mixture: Mixture, values: NDArray[np.int8], codes: Codes) -> FloatArray:
    values = as_matrix(values, mixture.means.shape[1], np.int8)
    points = aligned_empty(*values.shape)
    _rounding.from_steps(values, *_origins(mixture, codes, len(values)), points)
    return points


def _origins(mixture: Mixture, codes: Codes, points: int) -> tuple[Array, FloatArray, FloatArray]:
    """Each point's first word, and each word's mean and steps. A point with none takes any."""
    codes.check(points, len(mixture.priors))
    starts = codes.counts.cumsum(dtype=np.intp) - codes.counts
    words = np.append(codes.words, np.uint16(0)).take(starts)
    return words, as_matrix(mixture.means), as_matrix(STEP * np.sqrt(mixture.variances))

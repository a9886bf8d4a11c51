"""Kernels that are sums over dimensions, so that they can be computed a block of columns at a time.

    dot            Σ x·y
    chi2           Σ 2ab / (|a| + |b|)
    intersection   Σ sign(ab)·min(|a|, |b|)         with a = x·|x| and b = y·|y|

A pooled vector has unit length. With the power 0.5 it is the root of a histogram that sums to 1,
so a and b are those histograms. Under all three, a vector's kernel with itself is Σx².
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import FloatArray, spans
from vocrec.errors import require
from vocrec.simd import load_kernel, padded_rows

if TYPE_CHECKING:
    from vocrec.learning import _kernels
else:
    _kernels = load_kernel("vocrec.learning._kernels")

#: From rows (m, dimensions) and (n, dimensions) to the matrix (m, n).
Kernel = Callable[[FloatArray, FloatArray], FloatArray]


def dot(left: FloatArray, right: FloatArray) -> FloatArray:
    return left @ right.T


def chi2(left: FloatArray, right: FloatArray) -> FloatArray:
    return _on_histograms(_kernels.chi_squared, left, right)


def intersection(left: FloatArray, right: FloatArray) -> FloatArray:
    return _on_histograms(_kernels.intersection, left, right)


KERNELS: dict[str, Kernel] = {kernel.__name__: kernel for kernel in (dot, chi2, intersection)}


def _on_histograms(add: Callable[..., None], left: FloatArray, right: FloatArray) -> FloatArray:
    require(left.shape[1] == right.shape[1], "a kernel takes rows of one length")
    total = np.zeros((len(left), len(right)), np.float32)
    for span in spans(left.shape[1], 4096):  # small enough to square within the cache
        add(*(padded_rows(rows[:, span] * abs(rows[:, span])) for rows in (left, right)), total)
    return total


def squared_distances(products: FloatArray, left: FloatArray, right: FloatArray) -> FloatArray:
    """From a kernel matrix, and the kernels of its rows and of its columns with themselves."""
    return np.maximum(left[:, None] + right - 2 * products, 0)

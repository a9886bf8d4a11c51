"""The rectangle with the largest sum (Chen 2013, Eq. 6.8), exactly, in rows² × columns steps."""

from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.errors import require
from vocrec.simd import load_kernel

if TYPE_CHECKING:
    from vocrec.detection import _subarray
else:
    _subarray = load_kernel("vocrec.detection._subarray")


def best_windows(maps: FloatArray, count: int = 1) -> tuple[IntArray, FloatArray]:
    """For `maps` (rows, columns, maps): windows (maps, count, 4), and their sums (maps, count).

    A window is left, top, right and bottom, half-open, and never empty. Each later one is the
    best once the positive values inside those before it have been set to 0.
    """
    maps = np.asarray(maps, np.float32)
    require(
        maps.ndim == 3 and maps.shape[0] and maps.shape[1] and np.isfinite(maps).all(),
        "expected finite maps of shape (rows, columns, maps)",
    )
    windows = np.zeros((maps.shape[2], count, 4), np.int32)
    sums = np.zeros((maps.shape[2], count), np.float32)
    _subarray.search(maps, windows, sums)
    return windows, sums

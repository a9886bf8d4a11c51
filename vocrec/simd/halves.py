"""Conversions of finite values to and from float16. They are NumPy's, but vectorised."""

from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import Array, FloatArray
from vocrec.simd import load_kernel

if TYPE_CHECKING:
    from vocrec.simd import _halves
else:
    _halves = load_kernel("vocrec.simd._halves")


def as_halves(vector: FloatArray) -> FloatArray:
    halves = np.empty(len(vector), np.uint16)
    _halves.narrow(np.ascontiguousarray(vector, np.float32), halves)
    return halves.view(np.float16)


def widen(rows: Array, out: FloatArray) -> FloatArray:
    """Copies a matrix of any type into one of float32."""
    if rows.dtype == np.float16 and (rows.shape, rows.strides[1], out.strides[1]) == (
        out.shape,
        2,
        4,
    ):
        _halves.widen(rows.view(np.uint16), out)
    else:
        out[:] = rows
    return out

"""Boxes are (left, top, right, bottom), 0-based and half-open, so width is right − left.

The devkit's are 1-based and inclusive. They are converted on reading and on writing only.
"""

import numpy as np
from numpy.typing import ArrayLike

from vocrec.arrays import Array, FloatArray

_DEVKIT_SHIFT = np.array([1.0, 1.0, 0.0, 0.0])


def from_devkit(boxes: FloatArray) -> FloatArray:
    return boxes - _DEVKIT_SHIFT


def to_devkit(boxes: FloatArray) -> FloatArray:
    return boxes + _DEVKIT_SHIFT


def sides(boxes: Array) -> Array:
    """Width and height."""
    return boxes[..., 2:] - boxes[..., :2]


def centres(boxes: FloatArray) -> FloatArray:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def around(centres: FloatArray, sides: FloatArray) -> FloatArray:
    return np.concatenate([centres - sides / 2, centres + sides / 2], axis=-1)


def enlarged(boxes: FloatArray, margin: float) -> FloatArray:
    """By that share of its width or height on each side."""
    return around(centres(boxes), sides(boxes) * (1 + 2 * margin))


def moves(boxes: FloatArray, goals: FloatArray) -> FloatArray:
    """The shift of the centre, in sides, and the logarithm of the change in each side."""
    shifts = (centres(goals) - centres(boxes)) / sides(boxes)
    return np.concatenate([shifts, np.log(sides(goals) / sides(boxes))], axis=-1)


def moved(boxes: FloatArray, moves: FloatArray) -> FloatArray:
    middles = centres(boxes) + moves[..., :2] * sides(boxes)
    return around(middles, sides(boxes) * np.exp(moves[..., 2:]))


def clipped(boxes: FloatArray, size: ArrayLike) -> FloatArray:
    """To an image of this width and height."""
    return np.clip(boxes, 0, np.tile(size, 2).astype(boxes.dtype))


def mirrored(boxes: Array, widths: ArrayLike) -> Array:
    """In images of these widths, with left and right exchanged."""
    left, top, right, bottom = boxes.T
    return np.column_stack([widths - right, top, widths - left, bottom])


def overlap(a: Array, b: Array) -> FloatArray:
    """Intersection over union. The axes before the last broadcast."""
    shared = _intersection(a, b)
    union = _area(a) + _area(b) - shared
    return np.divide(shared, union, out=np.zeros_like(shared), where=shared > 0)


def share_inside(a: FloatArray, b: FloatArray) -> FloatArray:
    """How much of `a` lies in `b`."""
    shared = _intersection(a, b)
    return np.divide(shared, _area(a), out=np.zeros_like(shared), where=shared > 0)


def _intersection(a: FloatArray, b: FloatArray) -> FloatArray:
    def shared(axis: int) -> Array:
        start = np.maximum(a[..., axis], b[..., axis])
        length = np.minimum(a[..., axis + 2], b[..., axis + 2]) - start
        return np.maximum(length, 0)

    return np.multiply(shared(0), shared(1), dtype=np.float64)


def _area(boxes: FloatArray) -> FloatArray:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])

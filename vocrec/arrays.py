"""Array types, and the checks that stand between callers and kernels."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vocrec.errors import require

type Array = NDArray[Any]
type BoolArray = NDArray[np.bool_]
type ByteArray = NDArray[np.uint8]
type FloatArray = NDArray[np.floating[Any]]
type IntArray = NDArray[np.integer[Any]]


class Records:
    """A dataclass whose fields are arrays, each with a row for every record."""

    def __getitem__(self, chosen: Array | slice | int | tuple[Array | slice | int, ...]) -> Self:
        return type(self)(*(array[chosen] for array in vars(self).values()))

    @classmethod
    def concatenated(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, _by_field(parts)))

    @classmethod
    def stacked(cls, parts: Iterable[Self]) -> Self:
        """Each part becomes one record."""
        return cls(*map(np.stack, _by_field(parts)))


def _by_field(parts: Iterable[Records]) -> Iterable[tuple[Array, ...]]:
    return zip(*(vars(each).values() for each in parts), strict=True)


def as_matrix(values: ArrayLike, columns: int | None = None, dtype: type = np.float32) -> Array:
    """`values` as a contiguous (points, dimensions) array, copied only if it is not one."""
    matrix: Array = np.ascontiguousarray(values, dtype)
    require(
        matrix.ndim == 2 and matrix.shape[1] > 0 and columns in (None, matrix.shape[1]),
        f"expected an array of shape (points, {columns or 'dimensions'}), not {matrix.shape}",
    )
    return matrix


def as_sample(values: ArrayLike, at_least: int, purpose: str) -> FloatArray:
    """`values` as a finite float32 matrix with enough points to fit `purpose` to."""
    sample = as_matrix(values)
    require(
        len(sample) >= at_least,
        f"{purpose} needs at least {at_least:,} descriptors, but there are {len(sample):,}. "
        "Make it smaller, or check sample.size, image.max_side and features.min_contrast.",
    )
    require(np.isfinite(sample).all(), f"{purpose} was given descriptors with NaN or infinity")
    return sample


def inverse_root(squares: FloatArray) -> FloatArray:
    """1/√squares, and 0 for 0."""
    return np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0)


def spans(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` items that cover `length`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def turns(groups: IntArray) -> IntArray:
    """How many of its own group come before each. They must be sorted."""
    return np.arange(len(groups)) - np.searchsorted(groups, groups)

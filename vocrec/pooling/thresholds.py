"""Hierarchical k-means in one dimension, where a cluster is an interval."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from vocrec.arrays import FloatArray

#: Values that differ by less than this share of their size differ only by rounding.
FLAT = 1e-5
MOST_ITERATIONS = 100


def is_flat(values: FloatArray) -> bool:
    return not values.size or bool(np.ptp(values) <= FLAT * abs(values).max())


def nested_thresholds(values: FloatArray, levels: Sequence[int]) -> Iterator[FloatArray]:
    """For each number of clusters, the rising cuts between them. They include those before."""
    values, edges = np.sort(values, axis=None), np.array([-np.inf, np.inf], np.float32)
    for count in levels:
        parts, starts = count // (len(edges) - 1), np.searchsorted(values, edges)
        groups = (values[start:stop] for start, stop in pairwise(starts))
        cuts = [_cuts(group, parts, top) for group, top in zip(groups, edges[1:], strict=True)]
        edges = np.sort(np.concatenate([edges, *cuts], dtype=np.float32))
        yield edges[1:-1]


def _cuts(values: FloatArray, parts: int, top: np.float32) -> FloatArray:
    """Of sorted values below `top`. If they are all alike, the lowest cluster has them."""
    if is_flat(values):
        return np.full(parts - 1, top)
    sums = np.r_[0, values.cumsum(dtype=np.float64)]
    centres = np.linspace(values[0], values[-1], parts, dtype=np.float64)
    for _ in range(MOST_ITERATIONS):
        cuts = ((centres[:-1] + centres[1:]) / 2).astype(np.float32)
        starts = np.concatenate([[0], values.searchsorted(cuts), [len(values)]])
        counts, totals = np.diff(starts), np.diff(sums[starts])
        moved = np.divide(totals, counts, out=centres.copy(), where=counts > 0)
        if np.array_equal(moved, centres):
            break
        centres = moved
    return cuts

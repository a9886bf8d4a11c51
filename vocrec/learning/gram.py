"""Inner products of vectors that are too long to be in memory together.

Vectors arrive as blocks of columns, each (samples, some dimensions). For an array that does fit,
pass `[array]`.
"""

from collections.abc import Iterable
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from vocrec.arrays import FloatArray, IntArray, spans
from vocrec.learning.kernels import Kernel, dot
from vocrec.parallel import SERIAL, Workers

TILE = 512
#: Rows of zeros, as of an empty cell, are left out of a block where the rest are below this share.
SPARSE = 0.8


def gram_matrix(
    blocks: Iterable[FloatArray], samples: int, workers: Workers = SERIAL, kernel: Kernel = dot
) -> FloatArray:
    gram = np.zeros((samples, samples), np.float32)
    tiles = list(combinations_with_replacement(spans(samples, TILE), 2))
    for block in blocks:
        used = _nonzero_rows(block)
        if len(used) < SPARSE * samples:
            gram[np.ix_(used, used)] += gram_matrix([block[used]], len(used), workers, kernel)
        else:
            workers.run(partial(_add_tile, kernel, gram, block), tiles)
    for rows, columns in tiles:
        gram[columns, rows] = gram[rows, columns].T
    return gram


def _nonzero_rows(block: FloatArray) -> IntArray:
    is_used = block[:, :: max(1, block.shape[1] // 16)].any(axis=1)  # a glance settles most
    for row in np.flatnonzero(~is_used):
        is_used[row] = block[row].any()
    return np.flatnonzero(is_used)


def _add_tile(
    kernel: Kernel, gram: FloatArray, block: FloatArray, tile: tuple[slice, slice]
) -> None:
    rows, columns = tile
    gram[rows, columns] += kernel(block[rows], block[columns])

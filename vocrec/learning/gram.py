"""Inner products of vectors that are too long to be in memory together.

Vectors arrive as blocks of columns, each (samples, some dimensions). For an array that does fit,
pass `[array]`.
"""

from collections.abc import Iterable
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from vocrec.arrays import FloatArray, spans
from vocrec.learning.kernels import Kernel, dot
from vocrec.parallel import SERIAL, Workers

TILE = 512


def gram_matrix(
    blocks: Iterable[FloatArray], samples: int, workers: Workers = SERIAL, kernel: Kernel = dot
) -> FloatArray:
    gram = np.zeros((samples, samples), np.float32)
    tiles = list(combinations_with_replacement(spans(samples, TILE), 2))
    for block in blocks:
        workers.run(partial(_add_tile, kernel, gram, block), tiles)
    for rows, columns in tiles:
        gram[columns, rows] = gram[rows, columns].T
    return gram


def _add_tile(
    kernel: Kernel, gram: FloatArray, block: FloatArray, tile: tuple[slice, slice]
) -> None:
    rows, columns = tile
    gram[rows, columns] += kernel(block[rows], block[columns])

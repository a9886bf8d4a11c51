"""Sparse coding (Chen 2013, Eq. 3.3). With the point x and the words d_k scaled to unit length:

    minimise |x − Σ v_k d_k|² + penalty·Σ|v_k|

A cell keeps each word's largest |v_k|, as in Yang et al. (2009).
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import Array, FloatArray, as_matrix
from vocrec.coding.codes import Codes, Workload
from vocrec.coding.gmm import Mixture
from vocrec.coding.weights import WeightCoding, combined
from vocrec.errors import require
from vocrec.parallel import built_once
from vocrec.pooling.partition import Partition
from vocrec.simd import aligned_empty, load_kernel, pack_affine, padded, padded_rows

if TYPE_CHECKING:
    from vocrec.coding import _sparse
else:
    _sparse = load_kernel("vocrec.coding._sparse")

#: How far a word's correlation with the residual may be from what is optimal.
TOLERANCE = 1e-3
#: The words' inner products take 1 GB at this size.
MOST_WORDS = 2**14


@dataclass(frozen=True)
class SparseCoding(WeightCoding):
    penalty: float = 0.4

    def __post_init__(self) -> None:
        require(0.05 <= self.penalty < 2, "penalty must be at least 0.05 and below 2")

    def encode(self, mixture: Mixture, points: FloatArray) -> Codes:
        points = as_matrix(points, mixture.means.shape[1])
        require(np.isfinite(points).all(), "the points hold NaN or infinity")
        panels, gram = _dictionary(mixture)

        def write(block: Array, *out: Array) -> int:
            return _sparse.lasso(_unit(block), panels, gram, self.penalty / 2, TOLERANCE, *out)

        return Codes.written(points, _sparse.MOST_ATOMS, write)

    def workload(self, words: int, dimensions: int) -> Workload:
        require(words <= MOST_WORDS, f"coding=sparse takes a gmm.size of up to {MOST_WORDS:,}")
        pairs = min(words, 3.5 / self.penalty)
        return Workload(pairs, words * (2 * dimensions + 10 * pairs**2))

    def pool(self, codes: Codes, words: int, partition: Partition) -> FloatArray:
        return combined(np.maximum, replace(codes, weights=abs(codes.weights)), words, partition)


@built_once
def _dictionary(mixture: Mixture) -> tuple[FloatArray, FloatArray]:
    atoms = _unit(mixture.means)
    gram = np.matmul(atoms, padded_rows(atoms.T), out=aligned_empty(len(atoms), padded(len(atoms))))
    return pack_affine(atoms.T, np.zeros(len(atoms))), gram


def _unit(rows: FloatArray) -> FloatArray:
    return rows / np.sqrt(np.vecdot(rows, rows)).clip(1e-20)[:, None]

"""Locality-constrained linear coding (Wang et al. 2010; Chen 2013, section 3.2.2).

A point x is rebuilt from its nearest words b_k, with weights that sum to 1:

    C_jk = (b_j − x)·(b_k − x)        w ∝ (C + ridge·trace(C)·I)⁻¹·1

A cell keeps each word's largest weight, or 0 if none is positive.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import FloatArray, as_matrix
from vocrec.coding.codes import Codes, Workload
from vocrec.coding.gmm import Mixture
from vocrec.coding.kmeans import search_among, search_operations
from vocrec.coding.search import check_probes
from vocrec.coding.weights import WeightCoding, combined
from vocrec.errors import require
from vocrec.pooling.partition import Partition
from vocrec.simd import load_kernel

if TYPE_CHECKING:
    from vocrec.coding import _llc
else:
    _llc = load_kernel("vocrec.coding._llc")

MOST_NEIGHBOURS = 64


@dataclass(frozen=True)
class Llc(WeightCoding):
    neighbours: int = 5
    ridge: float = 1e-4
    probes: int | None = 20  # as in vocrec.coding.search

    def __post_init__(self) -> None:
        require(
            1 <= self.neighbours <= MOST_NEIGHBOURS,
            f"neighbours must be from 1 to {MOST_NEIGHBOURS}",
        )
        require(1e-6 <= self.ridge <= 1000, "ridge must be from 0.000001 to 1,000")
        check_probes(self.probes)

    def encode(self, mixture: Mixture, points: FloatArray) -> Codes:
        points = as_matrix(points)
        words = search_among(mixture)(points, self.neighbours, self.probes)
        weights = np.empty(words.shape, np.float32)
        _llc.reconstruct(points, mixture.padded_means, words, self.ridge, weights)
        return Codes.of(words, weights)

    def workload(self, words: int, dimensions: int) -> Workload:
        require(
            self.neighbours <= words,
            f"coding.neighbours={self.neighbours} exceeds gmm.size={words}",
        )
        return Workload(self.neighbours, search_operations(words, dimensions, self.probes))

    def pool(self, codes: Codes, words: int, partition: Partition) -> FloatArray:
        return combined(np.maximum, codes, words, partition)

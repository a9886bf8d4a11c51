"""Kernel classifiers, as their support vectors. Vectors arrive as column blocks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from vocrec.arrays import FloatArray, spans
from vocrec.errors import require
from vocrec.learning.gram import TILE
from vocrec.learning.kernels import KERNELS, squared_distances
from vocrec.parallel import SERIAL, Workers


def gaussian_gram(gram: FloatArray, width: float) -> tuple[FloatArray, float]:
    """exp(−d²/δ²) (Chen 2013, Eq. 3.7), and 1/δ². δ² is `width` times the mean d² of all pairs."""
    distances = squared_distances(gram, gram.diagonal(), gram.diagonal())
    gamma = 1 / (width * max(float(distances.mean(dtype=np.float64)), 1e-12))
    return np.exp(-gamma * distances), gamma


@dataclass(frozen=True)
class KernelModel:
    kernel: str  # in vocrec.learning.kernels
    gamma: float  # unless 0, the kernel is exp(−gamma·d²), with d the distance under `kernel`
    support: FloatArray  # (vectors, dimensions), in float16
    coefficients: FloatArray  # (classes, vectors)

    @classmethod
    def from_dual(
        cls, kernel: str, gamma: float, coefficients: FloatArray, blocks: Iterable[FloatArray]
    ) -> KernelModel:
        """`blocks` holds the training vectors that the coefficients belong to."""
        used = coefficients.any(axis=0)
        support = np.hstack([block[used].astype(np.float16) for block in blocks])
        return cls(kernel, gamma, support, np.ascontiguousarray(coefficients[:, used]))

    def scores(self, blocks: Iterable[FloatArray], workers: Workers = SERIAL) -> FloatArray:
        """(samples, classes)"""
        products: FloatArray | float = 0.0
        own, theirs, start = np.zeros(1), np.zeros(len(self.support)), 0
        for block in blocks:
            support = self.support[:, start : start + block.shape[1]]
            parts = list(workers.map(partial(self._against, block), _tiles(support)))
            products += np.hstack([part for part, _ in parts])
            theirs += np.concatenate([squares for _, squares in parts])
            own, start = own + np.vecdot(block, block), start + block.shape[1]
        require(start == self.support.shape[1], "the vectors are shorter than the model's")
        matrix = np.asarray(products)
        if self.gamma:
            matrix = np.exp(-self.gamma * squared_distances(matrix, own, theirs))
        return ((matrix + 1) @ self.coefficients.T).astype(np.float32)

    def _against(self, block: FloatArray, support: FloatArray) -> tuple[FloatArray, FloatArray]:
        support = support.astype(np.float32)
        products = [KERNELS[self.kernel](rows, support) for rows in _tiles(block) or [block]]
        return np.vstack(products), np.vecdot(support, support)


def _tiles(rows: FloatArray) -> list[FloatArray]:
    return [rows[span] for span in spans(len(rows), TILE)]

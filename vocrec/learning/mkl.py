"""ℓp-norm multiple kernel learning (Kloft et al. 2011), with weights that some classes share.

For the kernel Σ β_m K_m, it minimises the sum of the classes' SVM objectives over β ≥ 0 with ‖β‖_p
fixed. It alternates between the SVMs and the closed form

    β_m ∝ ‖w_m‖^(2 / (p + 1))        ‖w_m‖² = β_m² Σ_class αᵀ K_m α

Each K_m is first scaled so that its samples, but for empty ones, have a mean squared length of 1.
"""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.errors import require
from vocrec.learning.svm import Svm
from vocrec.parallel import SERIAL, Workers

#: It stops when no weight moves by more than this share of the largest.
TOLERANCE = 0.005


@dataclass(frozen=True)
class KernelLearning:
    p: float = 2.0  # 1 chooses a few kernels, and a large one weighs all alike
    iterations: int = 20

    def __post_init__(self) -> None:
        require(1 <= self.p <= 100, "p must be from 1 to 100")
        require(self.iterations >= 1, "iterations must be at least 1")

    def factors(
        self, grams: FloatArray, labels: IntArray, c: float, workers: Workers = SERIAL
    ) -> FloatArray:
        """What to multiply each of `grams` (kernels, samples, samples) by."""
        scales = 1 / mean_squares(grams)
        weights = np.full(len(grams), 1 / len(grams))
        length = np.linalg.norm(weights, self.p)
        for _ in range(self.iterations if (labels > 0).any() else 0):
            solution = Svm(c).fit(weighted_sum(grams, weights * scales), labels, workers=workers)
            duals = solution.coefficients.astype(np.float32)
            squares = ((duals @ grams) * duals).sum(axis=(1, 2), dtype=np.float64) * scales
            moved = (weights**2 * squares.clip(0)) ** (1 / (self.p + 1))
            if not moved.any():
                break
            previous, weights = weights, moved * (length / np.linalg.norm(moved, self.p))
            if abs(weights - previous).max() <= TOLERANCE * weights.max():
                break
        return weights * scales


def weighted_sum(grams: FloatArray, factors: FloatArray) -> FloatArray:
    return np.tensordot(factors.astype(np.float32), grams, axes=1)


def mean_squares(grams: FloatArray) -> FloatArray:
    """Of the samples that are not empty, under each kernel. It is 1 if all are."""
    squares = grams.diagonal(axis1=1, axis2=2).astype(np.float64)
    counts = np.count_nonzero(squares, axis=1)
    return np.divide(squares.sum(axis=1), counts, out=np.ones(len(grams)), where=counts > 0)

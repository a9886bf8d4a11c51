"""Linear classifiers as weight vectors. Vectors arrive as column blocks, as for `gram_matrix`."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray, Records
from vocrec.errors import require
from vocrec.parallel import SERIAL, Workers


@dataclass(frozen=True)
class LinearModel(Records):
    weights: FloatArray  # (classes, dimensions)
    biases: FloatArray  # (classes,)

    @classmethod
    def from_dual(cls, coefficients: FloatArray, blocks: Iterable[FloatArray]) -> LinearModel:
        """`blocks` holds the training vectors that the coefficients belong to."""
        single = coefficients.astype(np.float32)
        return cls(np.hstack([single @ block for block in blocks]), coefficients.sum(axis=1))

    def scores(self, blocks: Iterable[FloatArray], workers: Workers = SERIAL) -> FloatArray:
        """(samples, classes). Reading the blocks takes longer, so `workers` are not needed."""
        scores, start = self.biases, 0
        for block in blocks:
            scores = scores + block @ self.weights[:, start : start + block.shape[1]].T
            start += block.shape[1]
        require(start == self.weights.shape[1], "the vectors are shorter than the model's")
        return scores.astype(np.float32)

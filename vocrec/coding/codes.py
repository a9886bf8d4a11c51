"""What every coding makes of points."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vocrec.arrays import FloatArray

MOST_WORDS = 2**16 - 1


@dataclass(frozen=True)
class Codes:
    """A few (word, weight) pairs for each point, one point after another."""

    counts: NDArray[np.uint16]  # (points,): how many pairs each has
    words: NDArray[np.uint16]  # (pairs,)
    weights: NDArray[np.float32]  # (pairs,)

    def dense(self, words: int) -> FloatArray:
        """The weights as (points, words)."""
        matrix = np.zeros((len(self.counts), words), np.float32)
        matrix[np.repeat(np.arange(len(self.counts)), self.counts), self.words] = self.weights
        return matrix

"""What every coding makes of points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vocrec.arrays import Array, FloatArray, spans
from vocrec.errors import require

MOST_WORDS = 2**16 - 1
#: Room for the pairs of the points that go to a kernel together.
SCRATCH_PAIRS = 2**19


@dataclass(frozen=True)
class Workload:
    """What coding one point usually takes, for forecasts."""

    pairs: float
    operations: float


@dataclass(frozen=True)
class Codes:
    """A few (word, weight) pairs for each point, one point after another."""

    counts: NDArray[np.uint16]  # (points,): how many pairs each has
    words: NDArray[np.uint16]  # (pairs,)
    weights: NDArray[np.float32]  # (pairs,)

    @classmethod
    def of(cls, words: NDArray[np.uint16], weights: NDArray[np.float32] | None = None) -> Codes:
        """From arrays (points, pairs of each). The weights are 1 unless given."""
        weights = np.ones(words.shape, np.float32) if weights is None else weights
        return cls(np.full(len(words), words.shape[1], np.uint16), words.ravel(), weights.ravel())

    @classmethod
    def written(
        cls, points: FloatArray, room: int, write: Callable[[Array, Array, Array, Array], int]
    ) -> Codes:
        """By a kernel that gives a point up to `room` pairs.

        `write` gets some points, and counts, words and weights to fill. It says how many pairs.
        """
        block_size = max(1, min(SCRATCH_PAIRS // room, len(points)))
        counts = np.empty(len(points), np.uint16)
        words = np.empty(block_size * room, np.uint16)
        weights = np.empty(block_size * room, np.float32)
        kept_words, kept_weights = [words[:0]], [weights[:0]]
        for block in spans(len(points), block_size):
            pairs = write(points[block], counts[block], words, weights)
            kept_words.append(words[:pairs].copy())
            kept_weights.append(weights[:pairs].copy())
        return cls(counts, np.concatenate(kept_words), np.concatenate(kept_weights))

    def check(self, points: int, words: int) -> None:
        """The kernels trust these."""
        require(
            len(self.counts) == points
            and self.counts.sum() == len(self.words) == len(self.weights)
            and self.words.max(initial=0) < words,
            "the codes must be those of these points and this mixture",
        )

    def dense(self, words: int) -> FloatArray:
        """The weights as (points, words)."""
        matrix = np.zeros((len(self.counts), words), np.float32)
        matrix[np.repeat(np.arange(len(self.counts)), self.counts), self.words] = self.weights
        return matrix

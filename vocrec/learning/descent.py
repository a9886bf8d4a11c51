"""Linear models of samples that are too many for a Gram matrix, held as one byte a value.

With a 1 after each sample x, and w = Σ β_i x_i, coordinate descent solves

    minimise ½‖w‖² + ½ ridge Σ β_i² − Σ β_i y_i    with lower_i ≤ β_i ≤ upper_i

For y = ±1 and 0 ≤ yβ ≤ C this is the SVM of `vocrec.learning.svm`. With no bounds it is ridge
regression. Bounds of 0 leave a sample out, and undo what it had added.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from vocrec.arrays import FloatArray, IntArray
from vocrec.learning.linear import LinearModel
from vocrec.simd import WIDEST, aligned_zeros, load_kernel

if TYPE_CHECKING:
    from vocrec.learning import _descent
else:
    _descent = load_kernel("vocrec.learning._descent")

#: The kernel reads a row in runs of this many bytes.
RUN = 4 * WIDEST
#: It stops when no sample's score is further than this from where it should be.
TOLERANCE = 0.1
#: Sweeps over all samples, and after each, sweeps over those near the margin.
MOST_SWEEPS = 10, 10


@dataclass(frozen=True, eq=False)
class Samples:
    rows: NDArray[np.int8]  # (samples, `length` and then zeros up to whole runs)
    scales: FloatArray
    squares: FloatArray
    length: int

    @classmethod
    def empty(cls, count: int, length: int) -> Samples:
        """Memory is taken only as rows are written."""
        rows = np.zeros((count, -(-length // RUN) * RUN), np.int8)
        return cls(rows, np.zeros(count, np.float32), np.ones(count, np.float32), length)

    @classmethod
    def of(cls, vectors: FloatArray) -> Samples:
        """Each value is rounded to within 1/254 of its vector's largest."""
        samples = cls.empty(len(vectors), int(np.prod(vectors.shape[1:])))
        for i, vector in enumerate(vectors.reshape(len(vectors), samples.length)):
            samples.scales[i] = scale = np.abs(vector).max(initial=1e-30) / 127
            samples.rows[i, : samples.length] = rounded = np.rint(vector / scale)
            samples.squares[i] += rounded @ rounded * scale**2
        return samples

    def __len__(self) -> int:
        return len(self.rows)

    def put(self, places: IntArray | slice, others: Samples) -> None:
        self.rows[places], self.scales[places] = others.rows, others.scales
        self.squares[places] = others.squares


class Descent:
    """The state of one model, from which a changed problem is solved again quickly."""

    def __init__(self, samples: Samples) -> None:
        self.samples = samples
        self.weights = aligned_zeros(samples.rows.shape[1] + 1)
        self.coefficients = np.zeros(len(samples), np.float32)
        self.scores = np.zeros(len(samples), np.float32)

    def copy(self) -> Descent:
        twin = Descent(self.samples)
        twin.weights[:], twin.coefficients[:] = self.weights, self.coefficients
        return twin

    def classify(self, labels: IntArray, c: float, tolerance: float = TOLERANCE) -> Descent:
        """`labels` are 1, −1, or 0 for a sample that takes no part."""
        bounds = labels * np.float32(c)
        return self._solve(labels, np.minimum(bounds, 0), np.maximum(bounds, 0), 0, tolerance)

    def regress(self, targets: FloatArray, ridge: float, tolerance: float) -> Descent:
        """A sample whose target is NaN takes no part."""
        bounds = np.where(np.isnan(targets), 0, np.inf).astype(np.float32)
        return self._solve(np.nan_to_num(targets), -bounds, bounds, ridge, tolerance)

    def forget(self, places: IntArray) -> None:
        """Must be called before these samples are overwritten."""
        zeros = np.zeros(len(self.samples), np.float32)
        self._sweep(zeros, zeros, zeros, 0, places[self.coefficients[places] != 0])

    def _solve(
        self,
        targets: FloatArray | IntArray,
        lower: FloatArray,
        upper: FloatArray,
        ridge: float,
        tolerance: float,
    ) -> Descent:
        self.forget(np.flatnonzero(lower == upper))
        targets, taking_part = targets.astype(np.float32), np.flatnonzero(lower < upper)
        shuffled = np.random.default_rng(0).permutation

        def settles(order: IntArray) -> bool:
            return self._sweep(targets, lower, upper, ridge, shuffled(order)) <= tolerance

        for _ in range(MOST_SWEEPS[0]):
            if settles(taking_part):
                break
            is_near = (self.coefficients != 0) | (targets * self.scores < 1 + tolerance)
            near = taking_part[is_near[taking_part]]
            any(settles(near) for _ in range(MOST_SWEEPS[1]))
        return self

    def _sweep(
        self,
        targets: FloatArray,
        lower: FloatArray,
        upper: FloatArray,
        ridge: float,
        order: IntArray,
    ) -> float:
        samples = self.samples.rows, self.samples.scales, self.samples.squares
        state = self.coefficients, self.weights, self.scores
        return _descent.sweep(*samples, targets, lower, upper, ridge, order, *state)


def linear_model(descents: Sequence[Descent]) -> LinearModel:
    weights = np.stack([each.weights[: each.samples.length] for each in descents])
    return LinearModel(weights, np.array([each.weights[-1] for each in descents]))

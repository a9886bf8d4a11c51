"""The ambiguity-guided mixture model (Chen 2013, Eq. 5.15 to 5.20).

A diagonal GMM is fitted to the subject's points, each weighted by its hinge loss, and u is its
posteriors. In hundreds of dimensions those are all 0 or 1, which leaves each mode a few examples
to learn from. So the log-likelihoods are divided by their spread among the modes.
"""

import math
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.em import weighted_mixture
from vocrec.context.rule import Problem, Samples
from vocrec.context.svm import Rectifying
from vocrec.errors import require
from vocrec.learning.calibration import softmax

#: Under each variance, as a share of that of all ambiguous samples.
VARIANCE_FLOOR = 0.25
ITERATIONS = 10
#: With fewer ambiguous samples than this for each mode, fewer modes are used.
SAMPLES_PER_MODE = 5
#: The log-odds of a mode that is not used.
CLOSED = -1e4


@dataclass(frozen=True)
class Amm(Rectifying):
    modes: int = 20
    weight: float = 0.2
    dimensions: int = 512
    sharpness: float = 1.0  # the usual deviation of a sample's log-posteriors

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.modes >= 1, "modes must be at least 1")
        require(1 <= self.dimensions <= 4096, "dimensions must be from 1 to 4,096")
        require(0 < self.sharpness < math.inf, "sharpness must be positive")

    def switches(self, gates: FloatArray, samples: Samples) -> FloatArray:
        return softmax(samples.terms @ gates.T)

    def _gates(self, problem: Problem) -> FloatArray:
        samples, labels, gates = problem.samples, problem.labels, self._open(problem)
        ambiguity = abs(labels) * np.maximum(0, 1 - labels * samples.scores)
        ambiguous = samples[ambiguity > 0]
        used = min(self.modes, len(ambiguous.scores) // SAMPLES_PER_MODE)
        if used < 2 or not np.ptp(ambiguous.points, axis=0).any():
            gates[1:, 0] = CLOSED
            return gates
        known = ambiguous.points, ambiguity[ambiguity > 0], used
        mixture = weighted_mixture(*known, VARIANCE_FLOOR, ITERATIONS, problem.seed)
        weights, biases = mixture.log_densities(about=0)
        # Less their mean, which leaves the posteriors as they are, and float32 accurate.
        own = np.column_stack([biases, np.zeros(used), weights.T])
        own -= own.mean(axis=0)
        spread = np.median((ambiguous.terms @ own.T).std(axis=1))
        gates[:used], gates[used:, 0] = own * self.sharpness / max(spread, self.sharpness), CLOSED
        return gates

"""Context-SVM (Chen 2013, Eq. 5.10):

    minimise ½‖w‖² + ½ Σ_r mean(u_r²) ‖q_r‖² + Σ C_i max(0, 1 − y_i f_i)

where f_i = w·φ(x_i) + Σ_r u_ri (q_r·c_i) + b. The matrix M of Eq. 5.11 is diagonal, so this is an
ordinary SVM with the kernel K + Σ_r u_r u_r' (c·c') / mean(u_r²), whatever the subject's K is.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray, inverse_root, spans
from vocrec.context.rule import Method, Problem, Rule
from vocrec.errors import require
from vocrec.learning.svm import solve_with_free_bias

MOST_MODES = 256
#: The kernel is made in runs of so many rows, which stay in the cache.
ROWS = 32


@dataclass(frozen=True)
class Rectifying(Method):
    """A subclass instantiates u."""

    modes: int = 2
    weight: float = 0.55  # that the context is multiplied by

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 <= self.modes <= MOST_MODES, f"modes must be from 0 to {MOST_MODES}")
        require(0 < self.weight < math.inf, "weight must be positive")

    @abstractmethod
    def _gates(self, problem: Problem) -> FloatArray: ...

    def _fit(self, problem: Problem) -> tuple[Rule, FloatArray]:
        return rectified(self, problem, self._gates(problem), self.weight)


def rectified(
    method: Method, problem: Problem, gates: FloatArray, weight: float
) -> tuple[Rule, FloatArray]:
    """The optimum, for these gates and the context times `weight`."""
    modes = method.switches(gates, problem.samples).astype(np.float32)
    scales = weight * inverse_root((modes[problem.labels != 0] ** 2).mean(axis=0))
    modes, context = modes * scales, problem.samples.context.astype(np.float32)
    gram = np.empty(problem.gram.shape, np.float32)
    for rows in spans(len(gram), ROWS):
        products: FloatArray = (modes[rows] @ modes.T) * (context[rows] @ context.T)
        np.add(problem.gram[rows], products, out=gram[rows])
    coefficients, bias = solve_with_free_bias(gram, problem.labels, problem.costs)
    rectifiers = (modes.T * coefficients) @ context * scales[:, None]
    return Rule.of(gates, rectifiers, bias=bias), coefficients


@dataclass(frozen=True)
class Lsi(Rectifying):
    """Linear scaling (Eq. 5.14): one u rises from 0 to 1 over the scores, and another falls.

    With more modes, each such pair has an equal part of their range.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.modes % 2 == 0, "modes must be even: one of a pair rises, and one falls")

    def _gates(self, problem: Problem) -> FloatArray:
        scores, gates = problem.samples.scores[problem.labels != 0], self._open(problem)
        pairs = self.modes // 2
        slope = pairs / max(float(np.ptp(scores)), 1e-6)
        gates[0::2, 0], gates[0::2, 1] = -slope * scores.min() - np.arange(pairs), slope
        gates[1::2] -= gates[0::2]
        return gates

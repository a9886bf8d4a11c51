"""What every way of using context learns for one class. A sample scores (Chen 2013, Eq. 5.7)

    w·φ(x) + Σ_r u_r (q_r·c) + trust·s + b

with x its subject, c its context and s its score without that. u_r says how far mode r applies.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray, IntArray, Records
from vocrec.errors import require

MOST_ROUNDS = 10


@dataclass(frozen=True)
class Samples(Records):
    scores: FloatArray  # (samples,): without context, and out of fold
    points: FloatArray  # (samples, dimensions): the subject in few dimensions, or in none
    context: FloatArray  # (samples, classes)

    @property
    def terms(self) -> FloatArray:
        """What the modes are read from: 1, the score, the point and its squares."""
        ones = np.ones_like(self.scores)
        return np.column_stack([ones, self.scores, self.points, self.points**2])


@dataclass(frozen=True)
class Problem:
    samples: Samples
    gram: FloatArray  # (samples, samples), of the subject
    labels: IntArray  # (samples,): 1, −1, or 0 for one that takes no part
    costs: FloatArray  # (samples,): C of each
    own: int = 0  # the column of the context that is about this class
    seed: int = 0


@dataclass(frozen=True)
class Rule(Records):
    """All but w. Several rules are one whose arrays have a further axis in front."""

    gates: FloatArray  # (modes, terms)
    rectifiers: FloatArray  # (modes, classes): q
    trust: FloatArray
    bias: FloatArray

    @classmethod
    def of(
        cls, gates: FloatArray, rectifiers: FloatArray, trust: float = 0, bias: float = 0
    ) -> Rule:
        return cls(*(np.asarray(each, np.float32) for each in (gates, rectifiers, trust, bias)))


@dataclass(frozen=True)
class Method(ABC):
    """A frozen dataclass of settings, chosen by `context`."""

    rounds: int = 3

    #: The most dimensions that it wants of `Samples.points`.
    dimensions = 0
    modes = 1

    def __post_init__(self) -> None:
        require(1 <= self.rounds <= MOST_ROUNDS, f"rounds must be from 1 to {MOST_ROUNDS}")

    def fit(self, problem: Problem) -> tuple[Rule, FloatArray]:
        """The rule, and each sample's coefficient in w. With one label, scores stay as they are."""
        if (problem.labels > 0).any() and (problem.labels < 0).any():
            return self._fit(problem)
        rectifiers = np.zeros((self.modes, problem.samples.context.shape[1]))
        return Rule.of(self._open(problem), rectifiers, trust=1), np.zeros(len(problem.labels))

    def scores(self, rule: Rule, samples: Samples, own: int = 0) -> FloatArray:
        """(2, samples), but for w·φ(x): with all of the context, and without its `own` column."""
        shifts = self.switches(rule.gates, samples) @ rule.rectifiers * samples.context
        scores = shifts.sum(axis=1) + rule.trust * samples.scores + rule.bias
        return np.stack([scores, scores - shifts[:, own]])

    def switches(self, gates: FloatArray, samples: Samples) -> FloatArray:
        """(samples, modes): u"""
        return np.clip(samples.terms @ gates.T, 0, 1)

    @abstractmethod
    def _fit(self, problem: Problem) -> tuple[Rule, FloatArray]: ...

    def _open(self, problem: Problem) -> FloatArray:
        """Gates under which every mode applies to every sample."""
        gates = np.zeros((self.modes, problem.samples[:0].terms.shape[1]), np.float32)
        gates[:, 0] = 1
        return gates

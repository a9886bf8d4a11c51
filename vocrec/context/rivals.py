"""The two methods that Context-SVM is compared with (Chen 2013, section 5.5.4)."""

import math
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.context.rule import Method, Problem, Rule
from vocrec.context.svm import rectified
from vocrec.learning.calibration import logistic, platt_targets
from vocrec.learning.mkl import KernelLearning


@dataclass(frozen=True)
class Fuse(Method):
    """The score and the other task's confidence in the same class, as independent evidence.

    This is Eq. 5.2, after Harzallah et al. (2009). Logistic regression says how far each counts.
    """

    rounds: int = 1

    def _fit(self, problem: Problem) -> tuple[Rule, FloatArray]:
        is_known = problem.labels != 0
        known, targets = problem.samples[is_known], platt_targets(problem.labels[is_known])
        terms = np.column_stack([known.scores, known.context[:, problem.own], is_known[is_known]])
        trust, weight, bias = logistic(terms, targets, np.array([1.0, 0.0, 0.0]), deviation=30)
        rectifiers = weight * np.eye(1, known.context.shape[1], problem.own)
        return Rule.of(self._open(problem), rectifiers, trust, bias), np.zeros(len(is_known))


@dataclass(frozen=True)
class KernelFusion(Method):
    """Multiple kernel learning, of the subject's kernel and a linear one on the context."""

    rounds: int = 1
    p: float = KernelLearning.p

    def __post_init__(self) -> None:
        super().__post_init__()
        KernelLearning(self.p)  # checks the setting

    def _fit(self, problem: Problem) -> tuple[Rule, FloatArray]:
        context = problem.samples.context.astype(np.float32)
        grams, labels = np.stack([problem.gram, context @ context.T]), problem.labels[:, None]
        c = float(problem.costs.mean())
        subject, other = KernelLearning(self.p).factors(grams, labels, c)
        return rectified(self, problem, self._open(problem), math.sqrt(other / max(subject, 1e-6)))

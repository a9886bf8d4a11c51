"""One class during a round: a convex problem for each of its components.

They are tied only by the regulariser, ½ max_k ‖w_k‖² (Girshick et al., release 5), which keeps a
component with few objects from fading. It equals ½ Σ λ_k ‖w_k‖² at the shares λ that make the
lengths equal, so each component is an SVM with C / λ_k, and λ is adjusted after each solution.
"""

from dataclasses import dataclass, replace

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.detection.dpm.model import HEAD, OCTAVES, PartModel
from vocrec.detection.dpm.notes import COMPONENT, MOVES, OBJECT
from vocrec.detection.dpm.prediction import predictor
from vocrec.detection.dpm.weighting import Weighting
from vocrec.features.pyramid import ONE
from vocrec.learning.constraints import ConstraintCache, Constraints, Prior

#: Of the priors, where a filter's weight has 1. That of the bias is about its last value.
BIAS_VARIANCE, OCTAVE_VARIANCE, COST_VARIANCE = 100.0, 1.0, 0.1
#: The least that a part pays for a move of one cell, on average over the two directions.
LEAST_COST = 0.001
LEAST_SHARE = 0.05
#: Negatives stay in the cache while they score no further than this below the margin.
SLACK = 0.05
#: The score of a component that has no object to learn from.
UNTAUGHT = -5.0


@dataclass(frozen=True)
class Learned:
    model: PartModel
    shares: FloatArray  # (components,): λ
    negatives: IntArray  # the notes of those in the cache


@dataclass(frozen=True)
class Terms:
    c: float
    weighting: Weighting
    room: int  # for each component's constraints


class ClassLearner:
    def __init__(self, model: PartModel, shares: FloatArray, terms: Terms) -> None:
        self.model, self._shares, self.terms = model, shares, terms
        lengths = model.vectors.shape[1], MOVES + 2 * model.part_count
        self._caches = [ConstraintCache(terms.room, *lengths) for _ in range(len(model))]
        self._lessons: list[list[FloatArray]] = [[] for _ in range(len(model))]

    def add(self, component: int, constraints: Constraints, violations: FloatArray) -> None:
        constraints.notes[:, COMPONENT] = component
        self._caches[component].add(constraints, violations)

    def add_lesson(self, component: int, lesson: FloatArray) -> None:
        """For box prediction."""
        self._lessons[component].append(lesson)

    def solve(self) -> None:
        self.model = self._solved()
        for cache in self._caches:
            cache.shrink(self.terms.room, SLACK)
        lengths = np.linalg.norm(self.model.vectors[:, HEAD:], axis=1)
        shares = self._shares * lengths + 1e-20
        self._shares = np.maximum(shares / shares.sum(), LEAST_SHARE)

    def state(self) -> Learned:
        notes = np.vstack([cache.notes for cache in self._caches])
        return Learned(self.model, self._shares, notes[notes[:, OBJECT] < 0])

    def _solved(self) -> PartModel:
        model = self.model
        vectors, predictors = np.zeros_like(model.vectors), np.zeros_like(model.predictors)
        for k, cache in enumerate(self._caches):
            prior = _prior(model[k : k + 1])
            if not (cache.examples < 0).any():
                vectors[k] = prior.lower.clip(0)
                vectors[k, OCTAVES - 1] = UNTAUGHT
                continue
            vectors[k] = cache.solve(prior, self.terms.c / self._shares[k])
            if self._lessons[k]:
                predictors[k] = predictor(np.array(self._lessons[k]))
        return replace(model.with_vectors(vectors), predictors=predictors)


def _prior(component: PartModel) -> Prior:
    vectors = [np.full_like(component.vectors, value) for value in (0, 1 / ONE**2, -np.inf)]
    means, variances, lower = map(component.with_vectors, vectors)
    means.biases[:, -1] = component.biases[:, -1]
    variances.biases[:], variances.costs[:] = OCTAVE_VARIANCE, COST_VARIANCE
    variances.biases[:, -1] = BIAS_VARIANCE
    lower.costs[..., 0] = LEAST_COST
    return Prior(*(each[0] for each in vectors))

"""One class during a round: a convex problem for each of its components.

They are tied only by the regulariser, ½ max_k ‖w_k‖² (Girshick et al., release 5), which keeps a
component with few objects from fading. It equals ½ Σ λ_k ‖w_k‖² at the shares λ that make the
lengths equal, so each component is an SVM with C / λ_k, and λ is adjusted after each solution.
"""

from dataclasses import dataclass, replace

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.detection.dpm.model import HEAD, OCTAVES, PartModel
from vocrec.detection.dpm.notes import COMPONENT, IMAGE, MOVES, OBJECT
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
    held_out: PartModel  # after the last round: the components trained without each fold in turn


@dataclass(frozen=True)
class Terms:
    c: float
    weighting: Weighting
    room: int  # for each component's constraints
    folds: IntArray  # of the images
    held_out: list[int]  # the folds to make models without


class ClassLearner:
    def __init__(self, model: PartModel, shares: FloatArray, terms: Terms) -> None:
        self.model, self._shares, self.terms = model, shares, terms
        lengths = model.vectors.shape[1], MOVES + 2 * model.part_count
        self._caches = [ConstraintCache(terms.room, *lengths) for _ in range(len(model))]
        self._lessons: list[tuple[int, int, FloatArray]] = []

    def add(self, component: int, constraints: Constraints, violations: FloatArray) -> None:
        constraints.notes[:, COMPONENT] = component
        self._caches[component].add(constraints, violations)

    def add_lesson(self, component: int, image: int, lesson: FloatArray) -> None:
        """For box prediction."""
        self._lessons.append((component, self.terms.folds[image], lesson))

    def solve(self) -> None:
        self.model = self._solved()
        for cache in self._caches:
            cache.shrink(self.terms.room, SLACK)
        lengths = np.linalg.norm(self.model.vectors[:, HEAD:], axis=1)
        shares = self._shares * lengths + 1e-20
        self._shares = np.maximum(shares / shares.sum(), LEAST_SHARE)

    def state(self) -> Learned:
        notes = np.vstack([cache.notes for cache in self._caches])
        held_out = [self.model[:0], *map(self._solved, self.terms.held_out)]
        negatives = notes[notes[:, OBJECT] < 0]
        return Learned(self.model, self._shares, negatives, PartModel.concatenated(held_out))

    def _solved(self, without: int | None = None) -> PartModel:
        """With fewer images, C is raised to match, so that scores keep their scale."""
        model, folds = self.model, self.terms.folds
        c = self.terms.c / np.mean(folds != without)
        vectors, predictors = np.zeros_like(model.vectors), np.zeros_like(model.predictors)
        for k, cache in enumerate(self._caches):
            chosen: BoolArray = folds[cache.notes[:, IMAGE]] != without
            if not (cache.examples[chosen] < 0).any():
                vectors[k] = _prior(model[k : k + 1]).lower.clip(0)
                vectors[k, OCTAVES - 1] = UNTAUGHT
                continue
            subset = None if without is None else chosen
            vectors[k] = cache.solve(_prior(model[k : k + 1]), c / self._shares[k], subset)
            if own := [each for at, fold, each in self._lessons if at == k and fold != without]:
                predictors[k] = predictor(np.array(own))
        return replace(model.with_vectors(vectors), predictors=predictors)


def _prior(component: PartModel) -> Prior:
    vectors = [np.full_like(component.vectors, value) for value in (0, 1 / ONE**2, -np.inf)]
    means, variances, lower = map(component.with_vectors, vectors)
    means.biases[:, -1] = component.biases[:, -1]
    variances.biases[:], variances.costs[:] = OCTAVE_VARIANCE, COST_VARIANCE
    variances.biases[:, -1] = BIAS_VARIANCE
    lower.costs[..., 0] = LEAST_COST
    return Prior(*(each[0] for each in vectors))

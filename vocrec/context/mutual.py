"""Classification and detection, each the context of the other (Chen 2013, Algorithm 1).

In a round, both tasks are learned again, with the other's outcome of the round before as context.
An image's context has a value from 0 to 1 for each class: a sigmoid of its best score. For a
training image, every score comes of a model that was fitted without the image's fold.

Two things keep a task from feeding on its own scores. Ambiguity is always judged by those without
context, as in Eq. 5.14 and 5.15. And what a task tells the other of a class leaves out what it was
told of that class. That echo would bring each fold's labels back to the models that score it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.context.rule import Method, Problem, Rule, Samples
from vocrec.context.subjects import Lesson, Subject
from vocrec.learning.calibration import Calibration, sigmoid
from vocrec.learning.svm import scores_under
from vocrec.parallel import SERIAL, Tick, Workers, no_tick

#: The sigmoid is this much flatter than a probability, to tell unlikely from very unlikely.
SOFTNESS = 3.0
#: The other classes' values count for this much beside a class's own. They are many, and say less.
OTHERS = 0.2

#: Classification's, then detection's.
type Both[Each] = tuple[Each, Each]
#: For each class, (2, samples): the scores, and the same without the echo.
type Scores = list[FloatArray]


@dataclass(frozen=True)
class TaskModel:
    standards: FloatArray  # (classes, 2): the mean and deviation of scores; no rows under a kernel
    sigmoids: FloatArray  # (rounds, 2, classes): slopes and offsets, for the other task's context
    rules: Rule  # (rounds, classes)
    weights: FloatArray  # (rounds, classes, dimensions): w, for the points


@dataclass(frozen=True)
class Learned:
    model: TaskModel
    coefficients: FloatArray  # (rounds, classes, samples): w, under a kernel
    held_out: list[FloatArray]  # each class's scores after the last round


class _Fitted(NamedTuple):
    rule: Rule
    weights: FloatArray
    coefficients: FloatArray
    held_out: FloatArray


def fit(
    method: Method,
    lessons: Both[list[Lesson]],
    labels: IntArray,
    folds: IntArray,
    *,
    seed: int = 0,
    workers: Workers = SERIAL,
    tick: Tick = no_tick,
) -> list[Learned]:
    """`labels` (images, classes) and `folds` are those of the images, without any mirror images."""
    tasks = [_Training(method, each, folds, seed) for each in lessons]
    for _ in range(method.rounds):
        contexts = [task.context(labels) for task in tasks]
        for task, context in zip(tasks, reversed(contexts), strict=True):
            task.learn(context, workers, tick)
    return [task.learned() for task in tasks]


def apply(
    method: Method, models: Both[TaskModel], subjects: Both[list[Subject]], images: int
) -> list[list[FloatArray]]:
    """Each task's scores of each class after the last round."""
    tasks = list(map(_standardised, subjects, (each.standards for each in models), strict=True))
    scores = list(map(_without_context, tasks))
    for turn in range(method.rounds):
        bests = map(partial(_best, images=images), tasks, scores, strict=True)
        contexts = [_context(b, m.sigmoids[turn]) for b, m in zip(bests, models, strict=True)]
        for model, task, own, context in zip(models, tasks, scores, contexts[::-1], strict=True):
            for column, subject in enumerate(task):
                samples = _samples(subject, context, column)
                own[column] = method.scores(model.rules[turn, column], samples, column)
                if subject.terms is None:
                    own[column] += subject.points @ model.weights[turn, column]
                else:
                    own[column] += subject.terms[:, turn]
    return [[each[0] for each in task] for task in scores]


class _Training:
    """One task, on its way through the rounds."""

    def __init__(self, method: Method, lessons: list[Lesson], folds: IntArray, seed: int) -> None:
        self._method, self._lessons, self._folds, self._seed = method, lessons, folds, seed
        self._standards = np.reshape([_standard(e) for e in lessons if not e.kernel], (-1, 2))
        self._subjects = _standardised([each.subject for each in lessons], self._standards)
        self._scores = _without_context(self._subjects)
        self._inner: dict[tuple[int, int], FloatArray] = {}
        self._sigmoids: list[FloatArray] = []
        self._rounds: list[tuple[Rule, FloatArray, FloatArray]] = []

    def context(self, labels: IntArray) -> FloatArray:
        """What it now tells the other task. It is ½ where a class is as likely as usual."""
        best = _best(self._subjects, self._scores, len(labels))
        is_scored = np.isfinite(best)
        known = labels * is_scored
        fitted = Calibration.separate(np.where(is_scored, best, 0), known)
        prior = np.log((1 + (known > 0).sum(axis=0)) / (1 + (known < 0).sum(axis=0)))
        self._sigmoids.append(np.stack([fitted.slopes, fitted.offsets - prior]) / SOFTNESS)
        return _context(best, self._sigmoids[-1])

    def learn(self, context: FloatArray, workers: Workers, tick: Tick) -> None:
        def learn_class(column: int) -> _Fitted:
            fitted = self._cross_fit(column, context)
            tick()
            return fitted

        fits = workers.map(learn_class, range(len(self._lessons)))
        rules, weights, coefficients, scores = zip(*fits, strict=True)
        self._rounds.append((Rule.stacked(rules), np.stack(weights), np.stack(coefficients)))
        self._scores = list(scores)

    def learned(self) -> Learned:
        rules, weights, coefficients = zip(*self._rounds, strict=True)
        sigmoids = np.stack(self._sigmoids)
        model = TaskModel(self._standards, sigmoids, Rule.stacked(rules), np.stack(weights))
        return Learned(model, np.stack(coefficients), [each[0] for each in self._scores])

    def _cross_fit(self, column: int, context: FloatArray) -> _Fitted:
        """What all samples teach, and each one's scores by what the other folds teach."""
        lesson, subject, method = self._lessons[column], self._subjects[column], self._method
        samples = _samples(subject, context, column)
        folds, taught = self._folds.take(subject.images, mode="wrap"), samples[lesson.places]
        products = None if lesson.kernel else taught.points @ taught.points.T

        def without(fold: int) -> _Fitted:
            out, seen = folds == fold, taught
            gram = lesson.kernel(out) if lesson.kernel else products
            assert gram is not None
            if lesson.kernel and out.any():
                seen = replace(taught, scores=self._nested(column, fold, gram, folds))
            labels = lesson.labels * ~out[lesson.places]
            rule, duals = method.fit(Problem(seen, gram, labels, lesson.costs, column, self._seed))
            duals, scores = duals.astype(np.float32), method.scores(rule, samples[out], column)
            if lesson.kernel:
                return _Fitted(rule, duals[:0], duals, scores + gram[out] @ duals)
            weights = duals @ taught.points
            return _Fitted(rule, weights, duals[:0], scores + samples.points[out] @ weights)

        held_out = np.empty((2, len(folds)), np.float32)
        for fold in np.unique(folds).tolist():
            held_out[:, folds == fold] = without(fold).held_out
        return without(-1)._replace(held_out=held_out)

    def _nested(self, column: int, fold: int, gram: FloatArray, folds: IntArray) -> FloatArray:
        """A classifier's scores of the other folds, from models that lack this one as well."""
        if (column, fold) not in self._inner:
            lesson, scores = self._lessons[column], np.zeros(len(folds), np.float32)
            for other in np.setdiff1d(folds, [fold]):
                labels, own = lesson.labels * ~np.isin(folds, [fold, other]), folds == other
                scores[own] = scores_under(gram, labels, lesson.costs[0])[own]
            self._inner[column, fold] = scores
        return self._inner[column, fold]


def _standard(lesson: Lesson) -> tuple[float, float]:
    scores = lesson.subject.scores[lesson.places].astype(np.float64)
    return (scores.mean(), scores.std() or 1.0) if len(scores) else (0.0, 1.0)


def _standardised(subjects: list[Subject], standards: FloatArray) -> list[Subject]:
    if not len(standards):
        return subjects
    return [each.standardised(*own) for each, own in zip(subjects, standards, strict=True)]


def _without_context(subjects: Sequence[Subject]) -> Scores:
    return [np.stack([each.scores] * 2) for each in subjects]


def _best(subjects: Sequence[Subject], scores: Scores, images: int) -> FloatArray:
    """(images, classes): −∞ where a class has no sample. Mirror images are left out."""
    best = np.full((len(scores), images), -np.inf, np.float32)
    for row, subject, (_, told) in zip(best, subjects, scores, strict=True):
        is_original = subject.images < images
        np.maximum.at(row, subject.images[is_original], told[is_original])
    return best.T


def _context(best: FloatArray, sigmoids: FloatArray) -> FloatArray:
    return sigmoid(best * sigmoids[0] + sigmoids[1]).astype(np.float32)


def _samples(subject: Subject, context: FloatArray, column: int) -> Samples:
    """A mirror image has its original's context."""
    emphasis = np.where(np.arange(context.shape[1]) == column, 1, OTHERS).astype(np.float32)
    own = ((context - 0.5) * emphasis).take(subject.images, axis=0, mode="wrap")
    return Samples(subject.scores, subject.points, own)

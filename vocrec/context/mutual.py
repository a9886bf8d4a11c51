"""Classification and detection, each the context of the other (Chen 2013, Algorithm 1).

In a round, both tasks are learned again, with the other's outcome of the round before as context.
An image's context has a value from 0 to 1 for each class: a sigmoid of its best score. For a
training image, every score comes of a model that was fitted without the image's fold.

Ambiguity is always judged by the scores without context, as in Eq. 5.14 and 5.15. Judged by those
of the round before, detection gets worse with each round.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from vocrec.arrays import FloatArray, IntArray, Records
from vocrec.context.rule import Method, Problem, Rule, Samples
from vocrec.context.subjects import Lesson, Subject
from vocrec.learning.calibration import Calibration, sigmoid
from vocrec.parallel import SERIAL, Tick, Workers, no_tick

#: The sigmoid is this much flatter than a probability, to tell unlikely from very unlikely.
SOFTNESS = 3.0
#: The other classes' values count for this much beside a class's own. They are many, and say less.
OTHERS = 0.2

#: Classification's, then detection's.
type Both[Each] = tuple[Each, Each]
#: Of each class's samples.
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
    held_out: Scores  # after the last round


@dataclass(frozen=True)
class _Step(Records):
    weights: FloatArray
    coefficients: FloatArray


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
) -> list[Scores]:
    """The scores of both tasks after the last round."""
    tasks = list(map(_standardised, subjects, (each.standards for each in models), strict=True))
    scores = [[each.scores for each in task] for task in tasks]
    for turn in range(method.rounds):
        bests = map(partial(_best, images=images), tasks, scores, strict=True)
        contexts = [_context(b, m.sigmoids[turn]) for b, m in zip(bests, models, strict=True)]
        for model, task, own, context in zip(models, tasks, scores, contexts[::-1], strict=True):
            for column, subject in enumerate(task):
                samples = _samples(subject, context, column)
                own[column] = method.score(model.rules[turn, column], samples)
                if subject.terms is None:
                    own[column] += subject.points @ model.weights[turn, column]
                else:
                    own[column] += subject.terms[:, turn]
    return scores


class _Training:
    """One task, on its way through the rounds."""

    def __init__(self, method: Method, lessons: list[Lesson], folds: IntArray, seed: int) -> None:
        self._method, self._lessons, self._folds, self._seed = method, lessons, folds, seed
        self._standards = np.reshape([_standard(e) for e in lessons if not e.kernel], (-1, 2))
        self._subjects = _standardised([each.subject for each in lessons], self._standards)
        self._scores = [each.scores for each in self._subjects]
        self._sigmoids: list[FloatArray] = []
        self._rules: list[Rule] = []
        self._steps: list[_Step] = []

    def context(self, labels: IntArray) -> FloatArray:
        """What it now tells the other task. It is ½ where a class is as likely as usual."""
        best = _best(self._subjects, self._scores, len(labels))
        is_scored = np.isfinite(best)
        known = labels * is_scored
        calibration = Calibration.separate(np.where(is_scored, best, 0), known)
        prior = np.log((1 + (known > 0).sum(axis=0)) / (1 + (known < 0).sum(axis=0)))
        self._sigmoids.append(
            np.stack([calibration.slopes, calibration.offsets - prior]) / SOFTNESS
        )
        return _context(best, self._sigmoids[-1])

    def learn(self, context: FloatArray, workers: Workers, tick: Tick) -> None:
        def learn_class(column: int) -> tuple[Rule, _Step, FloatArray]:
            learned = self._cross_fit(column, context)
            tick()
            return learned

        rules, steps, scores = zip(*workers.map(learn_class, range(len(self._scores))), strict=True)
        self._rules.append(Rule.stacked(rules))
        self._steps.append(_Step.stacked(steps))
        self._scores = list(scores)

    def learned(self) -> Learned:
        rules, steps = Rule.stacked(self._rules), _Step.stacked(self._steps)
        model = TaskModel(self._standards, np.stack(self._sigmoids), rules, steps.weights)
        return Learned(model, steps.coefficients, self._scores)

    def _cross_fit(self, column: int, context: FloatArray) -> tuple[Rule, _Step, FloatArray]:
        """What all samples teach, and each one's score by what the other folds teach."""
        lesson, subject, method = self._lessons[column], self._subjects[column], self._method
        samples = _samples(subject, context, column)
        folds, taught = self._folds.take(subject.images, mode="wrap"), samples[lesson.places]
        products = None if lesson.kernel else taught.points @ taught.points.T

        def without(fold: int) -> tuple[Rule, _Step, FloatArray]:
            out = folds == fold
            gram = lesson.kernel(out) if lesson.kernel else products
            assert gram is not None
            labels = lesson.labels * ~out[lesson.places]
            problem = Problem(taught, gram, labels, lesson.costs, column, self._seed)
            rule, coefficients = method.fit(problem)
            coefficients = coefficients.astype(np.float32)
            if lesson.kernel:
                step, terms = _Step(coefficients[:0], coefficients), gram[out] @ coefficients
            else:
                step = _Step(coefficients @ taught.points, coefficients[:0])
                terms = samples.points[out] @ step.weights
            return rule, step, terms + method.score(rule, samples[out])

        held_out = np.empty(len(folds), np.float32)
        for fold in np.unique(folds):
            held_out[folds == fold] = without(fold)[2]
        return *without(-1)[:2], held_out


def _standard(lesson: Lesson) -> tuple[float, float]:
    scores = lesson.subject.scores[lesson.places].astype(np.float64)
    return (scores.mean(), scores.std() or 1.0) if len(scores) else (0.0, 1.0)


def _standardised(subjects: list[Subject], standards: FloatArray) -> list[Subject]:
    if not len(standards):
        return subjects
    return [each.standardised(*own) for each, own in zip(subjects, standards, strict=True)]


def _best(subjects: Sequence[Subject], scores: Scores, images: int) -> FloatArray:
    """(images, classes): −∞ where a class has no sample. Mirror images are left out."""
    best = np.full((len(scores), images), -np.inf, np.float32)
    for row, subject, own in zip(best, subjects, scores, strict=True):
        is_original = subject.images < images
        np.maximum.at(row, subject.images[is_original], own[is_original])
    return best.T


def _context(best: FloatArray, sigmoids: FloatArray) -> FloatArray:
    return sigmoid(best * sigmoids[0] + sigmoids[1]).astype(np.float32)


def _samples(subject: Subject, context: FloatArray, column: int) -> Samples:
    """A mirror image has its original's context."""
    emphasis = np.where(np.arange(context.shape[1]) == column, 1, OTHERS).astype(np.float32)
    own = ((context - 0.5) * emphasis).take(subject.images, axis=0, mode="wrap")
    return Samples(subject.scores, subject.points, own)

"""What the context of one class is asked about: whole images, or a detector's boxes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.detection.confidence import examples
from vocrec.detection.corpus import Truth
from vocrec.detection.found import Found
from vocrec.evaluation.boxes import sides
from vocrec.evaluation.detection import by_value
from vocrec.learning.svm import Kernels

#: Where the subject is a few numbers, a class learns from at most so many samples.
MOST_SAMPLES = 2000
#: There, C of a positive sample. The negative ones together cost as much as the positive ones.
POSITIVE_COST = 12.0
#: Such numbers, of about unit size, are scaled by this to weigh as a classifier's vector does.
SCALE = 0.15


@dataclass(frozen=True)
class Subject:
    """Either w·φ(x) comes of a classifier's own kernel, or φ(x) is the score and the point."""

    images: IntArray  # (samples,)
    scores: FloatArray  # (samples,): without context
    points: FloatArray  # (samples, dimensions)
    terms: FloatArray | None = None  # (samples, rounds): w·φ(x) under a kernel, once it is learned

    def standardised(self, mean: float, deviation: float) -> Subject:
        """With the score, which may be anyone's, on a known scale and as the first of the point."""
        scores = ((self.scores - mean) / deviation).astype(np.float32)
        return replace(self, scores=scores, points=SCALE * np.column_stack([scores, self.points]))


@dataclass(frozen=True)
class Lesson:
    subject: Subject
    places: IntArray  # of the samples to learn from
    labels: IntArray  # theirs
    costs: FloatArray  # theirs
    kernel: Callable[[BoolArray], FloatArray] | None = None  # as `Kernels`, for this class


def image_subjects(scores: FloatArray, points: FloatArray | None = None) -> list[Subject]:
    """`scores` is (images, classes), or with the terms after each (images, classes, 1 + rounds)."""
    images = np.arange(len(scores))
    points = np.zeros((len(scores), 0), np.float32) if points is None else points
    if scores.ndim == 2:
        return [Subject(images, own, points) for own in scores.T]
    return [Subject(images, own[:, 0], points, own[:, 1:]) for own in scores.swapaxes(0, 1)]


def box_subjects(found: Found, sizes: IntArray, classes: int) -> list[Subject]:
    """A box's point is its place and size in its image. `sizes` is (images, 2)."""
    shares = found.boxes / np.tile(sizes, 2)[found.images]
    points = np.column_stack([shares, np.sqrt(abs(sides(shares).prod(axis=1)))])
    points, scores = (2 * points.clip(0, 1) - 1).astype(np.float32), found.scores[:, 0]
    return [Subject(found.images[at], scores[at], points[at]) for at in places_of(found, classes)]


def places_of(found: Found, classes: int) -> list[IntArray]:
    """Those of each class's boxes."""
    places = by_value(found.classes)
    return [places.get(column, np.zeros(0, np.intp)) for column in range(classes)]


def kernel_lessons(
    subjects: list[Subject], labels: IntArray, kernels: Kernels, c: float
) -> list[Lesson]:
    """Of a classifier of ours. Any mirror images come after their originals."""
    places, costs = np.arange(len(labels)), np.full(len(labels), c)
    return [
        Lesson(subject, places, labels[:, column], costs, partial(kernels, column))
        for column, subject in enumerate(subjects)
    ]


def score_lessons(subjects: list[Subject], labels: IntArray, seed: int) -> list[Lesson]:
    """Of another system's classifier."""
    return [
        _balanced(subject, np.flatnonzero(own), own[own != 0], seed)
        for subject, own in zip(subjects, labels.T, strict=True)
    ]


def box_lessons(found: Found, sizes: IntArray, truth: Truth, seed: int) -> list[Lesson]:
    classes = truth.unboxed.shape[1]
    subjects, lessons = box_subjects(found, sizes, classes), []
    for column, own in enumerate(places_of(found, classes)):
        lessons.append(_balanced(subjects[column], *examples(found[own], truth, column), seed))
    return lessons


def _balanced(subject: Subject, places: IntArray, labels: IntArray, seed: int) -> Lesson:
    """Rare positives that cannot be separated would otherwise all be given up, with w = 0."""
    shuffled = np.random.default_rng(seed).permutation
    positives, negatives = (shuffled(np.flatnonzero(labels == sign)) for sign in (1, -1))
    positives = positives[: max(MOST_SAMPLES // 2, MOST_SAMPLES - len(negatives))]
    negatives = negatives[: MOST_SAMPLES - len(positives)]
    kept = np.concatenate([positives, negatives])
    costs = POSITIVE_COST * np.where(labels[kept] > 0, 1, len(positives) / max(1, len(negatives)))
    return Lesson(subject, places[kept], labels[kept], costs)

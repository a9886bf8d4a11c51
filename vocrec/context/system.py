"""The whole system: what the rounds learn, and the labels and boxes that it gives an image."""

from dataclasses import dataclass, replace

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.context import mutual
from vocrec.context.mutual import TaskModel
from vocrec.context.rule import Method
from vocrec.context.subjects import Lesson, Subject, box_lessons, box_subjects, places_of
from vocrec.detection.confidence import Confidence
from vocrec.detection.corpus import Truth
from vocrec.detection.found import Found
from vocrec.learning.calibration import Calibration, Predicted
from vocrec.parallel import SERIAL, Tick, Workers, no_tick

#: The ranking of `Recognised.found` that the boxes came with.
NO_CONTEXT = 2


@dataclass(frozen=True)
class Recognised:
    predicted: Predicted
    plain: FloatArray  # (images, classes): the classifier's scores without context
    found: Found  # ranked first by the log-odds of being right


@dataclass(frozen=True)
class System:
    classification: TaskModel
    detection: TaskModel
    calibration: Calibration
    confidence: Confidence

    def __call__(
        self, method: Method, images: list[Subject], found: Found, sizes: IntArray
    ) -> Recognised:
        """`sizes` is (images, 2), in the pixels of the boxes."""
        models = self.classification, self.detection
        subjects = images, box_subjects(found, sizes, len(images))
        labels, boxes = mutual.apply(method, models, subjects, len(sizes))
        return self.said(images, np.column_stack(labels), _rescored(found, boxes))

    def said(self, images: list[Subject], scores: FloatArray, found: Found) -> Recognised:
        plain = np.column_stack([each.scores[: len(scores)] for each in images])
        no_more = np.zeros((len(scores), 0))
        return Recognised(self.calibration(scores), plain, self.confidence(found, no_more))


@dataclass(frozen=True)
class Examples:
    """What is known of the training images."""

    labels: IntArray  # (images, classes)
    truth: Truth
    sizes: IntArray  # (images, 2), in the pixels of all boxes
    folds: IntArray  # (images,)
    seed: int = 0


@dataclass(frozen=True)
class TrainedSystem:
    system: System
    coefficients: FloatArray  # (rounds, classes, samples), under the classifier's kernel
    held_out: Recognised  # of the training images

    @classmethod
    def of(
        cls,
        method: Method,
        images: list[Lesson],
        found: Found,
        known: Examples,
        workers: Workers = SERIAL,
        tick: Tick = no_tick,
    ) -> TrainedSystem:
        """The scores in `images` and `found` must be out of fold."""
        lessons = images, box_lessons(found, known.sizes, known.truth, known.seed)
        labels, boxes = mutual.fit(
            method, lessons, known.labels, known.folds, seed=known.seed, workers=workers, tick=tick
        )
        scores = np.column_stack(labels.held_out)[: len(known.labels)]
        found = _rescored(found, boxes.held_out)
        confidence = Confidence.fit(found, np.zeros((len(scores), 0)), known.truth)
        system = System(
            labels.model, boxes.model, Calibration.fit(scores, known.labels), confidence
        )
        held_out = system.said([each.subject for each in images], scores, found)
        return cls(system, labels.coefficients, held_out)


def _rescored(found: Found, scores: list[FloatArray]) -> Found:
    new = np.empty(len(found), np.float32)
    new[np.concatenate(places_of(found, len(scores)))] = np.concatenate(scores)
    return replace(found, scores=np.column_stack([new, found.scores[:, 0]]))

"""What a classifier says of some images. `evaluate` and `predict` both run these nodes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vocrec.arrays import FloatArray, spans
from vocrec.datasets.pictures import Picture
from vocrec.learning.calibration import Calibration, Predicted
from vocrec.model.graphs import for_other
from vocrec.stages.train import READ_SECONDS, Classifier, FittedClassifier
from vocrec.stages.vectors import ClassSpecific, Fused
from vocrec.store.memory import OneImageRun
from vocrec.store.nodes import Cost, ImageNode, Images, Lookup, Node, Run, SetNode
from vocrec.store.reading import BLOCK_BYTES


@dataclass(frozen=True, eq=False)
class Scores(SetNode[FloatArray]):
    """(images, classes). The images' labels are no input, so they cannot affect it."""

    classifier: Node[Any]  # whose value has a `model`
    vectors: Fused
    classes: int

    stage = "evaluate"
    name = "scores"
    value_type = np.ndarray

    def compute(self, run: Run) -> FloatArray:
        blocks = self.vectors.columns(run, self.images, self.stage)
        return run.value(self.classifier).model.scores(blocks, run.workers)

    def cost(self) -> Cost:
        count = len(self.images)
        return Cost(
            4 * count * self.classes, BLOCK_BYTES, READ_SECONDS * count * self.vectors.length
        )


@dataclass(frozen=True, eq=False)
class ImageScores(ImageNode[FloatArray]):
    """(1, rows), each from its class's own vector. The image's points serve them all."""

    classifier: Node[FittedClassifier]
    vectors: ClassSpecific

    stage = "evaluate"
    name = "image-scores"
    value_type = np.ndarray

    def compute(self, image: Picture, get: Lookup) -> FloatArray:
        model, run = get(self.classifier).model, OneImageRun(get)
        rows = spans(len(model.biases), len(model.biases) // len(self.vectors.each))
        parts = zip(rows, self.vectors.each, strict=True)
        return np.hstack([model[k].scores(own.columns(run, (image,), "")) for k, own in parts])

    def cost(self, image: Picture) -> Cost:
        values = len(self.vectors.each) * self.vectors.length
        return Cost(4 * len(self.vectors.each), 2 * values, READ_SECONDS * values)


@dataclass(frozen=True, eq=False)
class GatheredScores(SetNode[FloatArray]):
    """What `Scores` is, for vectors that are particular to each class."""

    each: ImageScores

    stage = "evaluate"
    name = "scores"
    value_type = np.ndarray

    @property
    def vectors(self) -> ClassSpecific:
        return self.each.vectors

    def compute(self, run: Run) -> FloatArray:
        nothing = np.zeros((0, len(self.vectors.each)), np.float32)
        return np.vstack(list(run.values(self.each, self.images)) or [nothing])

    def cost(self) -> Cost:
        return Cost(4 * len(self.images) * len(self.vectors.each))


def scores_of(
    images: Images, classifier: Classifier, weights: Node[Any] | None = None, rows: int = 1
) -> Scores | GatheredScores:
    """Under its own weights, or others for its vectors that have so many `rows` for each class."""
    vectors, weights = for_other(classifier.vectors, images), weights or classifier
    if isinstance(vectors, Fused):
        return Scores(images, weights, vectors, rows * classifier.labels.shape[1])
    return GatheredScores(images, ImageScores(weights, vectors))


@dataclass(frozen=True, eq=False)
class Predictions(SetNode[Predicted]):
    scores: SetNode[FloatArray]
    calibration: Node[Calibration]

    stage = "evaluate"
    name = "predictions"
    value_type = Predicted

    def compute(self, run: Run) -> Predicted:
        return run.value(self.calibration)(run.value(self.scores))

    def cost(self) -> Cost:
        return Cost(disk=13 / 4 * self.scores.cost().disk)

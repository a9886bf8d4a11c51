"""What a classifier says of some images. `evaluate` and `predict` both run these nodes."""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.learning.calibration import Calibration, Predicted
from vocrec.stages.train import READ_SECONDS, FittedClassifier
from vocrec.stages.vectors import Vectors
from vocrec.store.nodes import Cost, Node, Run, SetNode
from vocrec.store.reading import BLOCK_BYTES


@dataclass(frozen=True, eq=False)
class Scores(SetNode[FloatArray]):
    """(images, classes). The images' labels are no input, so they cannot affect it."""

    classifier: Node[FittedClassifier]
    vectors: Vectors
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
class Predictions(SetNode[Predicted]):
    scores: Scores
    calibration: Node[Calibration]

    stage = "evaluate"
    name = "predictions"
    value_type = Predicted

    def compute(self, run: Run) -> Predicted:
        return run.value(self.calibration)(run.value(self.scores))

    def cost(self) -> Cost:
        return Cost(disk=13 * len(self.images) * self.scores.classes)

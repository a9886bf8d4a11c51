"""contextualize: the rounds of both tasks. `evaluate` and `predict` both run `InContext`.

All rounds are learned from Gram matrices. Their weights then make one model with a row for each
class and round, so that an image's vectors are read once.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.context.rule import Method
from vocrec.context.subjects import Lesson, image_subjects, kernel_lessons, score_lessons
from vocrec.context.system import Examples, Recognised, System, TrainedSystem
from vocrec.detection.found import Found
from vocrec.learning.components import principal_coefficients
from vocrec.learning.linear import LinearModel
from vocrec.stages.detect import BOX_BYTES
from vocrec.stages.train import READ_SECONDS, Gram, GramClassifier
from vocrec.store.nodes import FLOPS, Cost, Fit, Node, Run, SetNode, View
from vocrec.store.reading import BLOCK_BYTES

#: Of a class in an image, for forecasts.
USUAL_BOXES = 20


@dataclass(frozen=True)
class Projector:
    model: LinearModel


@dataclass(frozen=True, eq=False)
class Components(Fit[Projector]):
    """The leading principal components, which all classes' mixtures share."""

    gram: Gram
    dimensions: int

    stage = "contextualize"
    name = "components"
    value_type = Projector

    def compute(self, run: Run) -> Projector:
        coefficients = principal_coefficients(run.value(self.gram), self.dimensions)
        blocks = self.gram.vectors.columns(run, self.images, "contextualize: components")
        return Projector(LinearModel.from_dual(coefficients, blocks))

    def cost(self) -> Cost:
        count, length = len(self.images), self.gram.vectors.length
        size = 4 * min(count, self.dimensions) * length
        seconds = count * (20 * count**2 / FLOPS + size / 2 / FLOPS + READ_SECONDS * length)
        return Cost(size, 2 * size + 16 * count**2 + BLOCK_BYTES, seconds)


@dataclass(frozen=True, eq=False)
class Detections(View):
    """A detector's boxes in the images' own pixels, with its classes numbered as all are."""

    found: Node[Found]
    columns: tuple[int, ...]

    def read(self, run: Run) -> Found:
        found = run.value(self.found)
        return replace(found, classes=np.array(self.columns, np.int32)[found.classes])


@dataclass(frozen=True, eq=False)
class ContextTraining(Fit[TrainedSystem]):
    scores: Node[FloatArray]  # the classifier's, out of fold, or else another system's
    classifier: GramClassifier | None
    points: Node[FloatArray] | None
    detections: Detections
    examples: Examples
    context: Method

    stage = "contextualize"
    name = "rounds"
    value_type = TrainedSystem

    def compute(self, run: Run) -> TrainedSystem:
        given = self.context, self._lessons(run), self.detections.read(run), self.examples
        with run.progress(self.stage, self._fits, "class") as tick:
            return TrainedSystem.of(*given, run.workers, tick)

    def cost(self) -> Cost:
        size = BOX_BYTES * USUAL_BOXES * self.examples.labels.size
        own = self.classifier.cost() if self.classifier else Cost()
        seconds = self._fits * (0.1 + 2e-8 * len(self.images) ** 2)
        return Cost(size, 6 * size + 2 * own.memory, seconds)

    @property
    def _fits(self) -> int:
        return 2 * self.context.rounds * self.examples.labels.shape[1]

    def _lessons(self, run: Run) -> list[Lesson]:
        ours, known = self.classifier, self.examples
        points = run.value(self.points) if self.points else None
        subjects = image_subjects(run.value(self.scores), points)
        if not ours:
            return score_lessons(subjects, known.labels, known.seed)
        return kernel_lessons(subjects, ours.labels, ours.kernels(run), run.value(ours).c)


@dataclass(frozen=True, eq=False)
class FittedSystem(Fit[System]):
    """The part of a training that an exported model holds."""

    training: ContextTraining

    stage = "contextualize"
    name = "system"
    value_type = System

    def compute(self, run: Run) -> System:
        return run.value(self.training).system

    def cost(self) -> Cost:
        context, classes = self.training.context, self.training.examples.labels.shape[1]
        terms = 2 * context.dimensions + 2 * classes
        return Cost(4 * context.rounds * classes * context.modes * terms)


@dataclass(frozen=True, eq=False)
class RoundWeights(Fit[Any]):
    """The classifier, with a row for each class without context and then for each round."""

    classifier: GramClassifier
    training: ContextTraining

    stage = "contextualize"
    name = "weights"

    @property
    def value_type(self) -> type:  # type: ignore[override]
        return self.classifier.value_type

    def compute(self, run: Run) -> Any:
        ours, rounds = self.classifier, run.value(self.training).coefficients
        coefficients = np.stack([ours.coefficients(run), *rounds], axis=1)
        return replace(run.value(ours), model=ours.model(run, coefficients))

    def cost(self) -> Cost:
        return self.classifier.cost(1 + self.training.context.rounds)


@dataclass(frozen=True, eq=False)
class InContext(SetNode[Recognised]):
    """The images' labels are no input, so they cannot affect it."""

    scores: Node[FloatArray]  # under `RoundWeights`, or another system's
    points: Node[FloatArray] | None
    detections: Detections
    system: Node[System]
    context: Method
    classes: int

    stage = "contextualize"
    name = "recognised"
    value_type = Recognised

    def compute(self, run: Run) -> Recognised:
        scores, count = run.value(self.scores), len(self.images)
        if scores.shape[1] > self.classes:
            scores = scores.reshape(count, self.classes, -1)
        subjects = image_subjects(scores, run.value(self.points) if self.points else None)
        sizes = np.array([image.size for image in self.images])
        return run.value(self.system)(self.context, subjects, self.detections.read(run), sizes)

    def cost(self) -> Cost:
        size = BOX_BYTES * USUAL_BOXES * self.classes * len(self.images)
        return Cost(size, 6 * size, 5e-8 * size)

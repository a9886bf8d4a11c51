"""train, for detection: the detector, and the confidence that its held-out boxes earn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.detection.confidence import Confidence
from vocrec.detection.corpus import Corpus, Result, Truth
from vocrec.detection.found import Found
from vocrec.detection.interface import Detector
from vocrec.detection.scene import Scene
from vocrec.stages.scenes import Scenes
from vocrec.stages.train import Calibrated
from vocrec.store.nodes import FLOPS, Cost, Fit, Run

Fitted = TypeVar("Fitted")

#: Seconds to describe a point again and read its codes, in each pass over the images.
PAIR_SECONDS = 1.5e-7


@dataclass(frozen=True)
class Trained(Generic[Fitted]):
    fitted: Fitted
    held_out: Found  # in the training images, in the pixels of their scenes


@dataclass(frozen=True, eq=False)
class DetectorTraining(Fit[Trained[Any]]):
    scenes: Scenes
    truth: Truth
    folds: IntArray
    originals: int  # any mirror images come after them
    detector: Detector
    seed: int

    stage = "train"
    name = "detector-training"

    @property
    def value_type(self) -> Any:  # type: ignore[override]
        return Trained[self.detector.fitted_type]  # type: ignore[name-defined]

    def compute(self, run: Run) -> Trained[Any]:
        def visit(task: Callable[[int, Scene], Result], images: Sequence[int]) -> Iterator[Result]:
            chosen = tuple(self.images[image] for image in images)
            return run.each(lambda turn, get: task(images[turn], self.scenes.scene(get)), chosen)

        corpus = Corpus(
            visit, self.truth, self.folds, self.originals, self.seed, run.workers, run.progress
        )
        fitted = self.detector.fit(corpus)
        return Trained(fitted.whole, self.detector.held_out(fitted, corpus))

    def cost(self) -> Cost:
        scenes, classes = self.scenes, self.truth.unboxed.shape[1]
        pairs = scenes.pairs(self.images[0])
        operations = self.detector.operations(pairs, scenes.words, scenes.length, classes)
        reading = PAIR_SECONDS * pairs * len(scenes.channels)
        seconds = self.originals * (self.detector.rounds + 2) * (2 * reading + operations / FLOPS)
        weights = 4 * classes * self.detector.vector_length(scenes.words, scenes.length)
        examples = min(self.detector.budget, weights / classes * 10 * len(self.images))
        return Cost(weights, examples + 4 * (self.detector.folds + 1) * weights, seconds)


@dataclass(frozen=True, eq=False)
class FittedDetector(Fit[Any]):
    """The part of a training that an exported model holds."""

    training: DetectorTraining

    stage = "train"
    name = "detector"

    @property
    def value_type(self) -> type:  # type: ignore[override]
        return self.training.detector.fitted_type

    def compute(self, run: Run) -> Any:
        return run.value(self.training).fitted

    def cost(self) -> Cost:
        return Cost(self.training.cost().disk)


@dataclass(frozen=True, eq=False)
class FittedConfidence(Fit[Confidence]):
    training: DetectorTraining
    context: Calibrated | None

    stage = "train"
    name = "confidence"
    value_type = Confidence

    def compute(self, run: Run) -> Confidence:
        found = run.value(self.training).held_out
        return Confidence.fit(found, self.held_out_context(run), self.training.truth)

    def held_out_context(self, run: Run) -> FloatArray:
        if not self.context:
            return np.zeros((len(self.images), 0))
        scores = self.context.classifier.held_out(run)[: len(self.images)]
        return run.value(self.context)(scores).probabilities

    def cost(self) -> Cost:
        classes = self.training.truth.unboxed.shape[1]
        return Cost(8 * classes**2, seconds=0.02 * classes + 1e-4 * classes**2)

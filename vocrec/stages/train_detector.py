"""train, for detection: the detector, and the confidence that its held-out boxes earn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.detection.confidence import Confidence
from vocrec.detection.corpus import Corpus, Truth
from vocrec.detection.found import Found
from vocrec.detection.interface import Detector
from vocrec.stages.detect import BOX_BYTES, Finder
from vocrec.stages.scenes import SceneSource
from vocrec.stages.train import Calibrated
from vocrec.store.nodes import Cost, Fit, Run, SetNode


@dataclass(frozen=True)
class Trained[Fitted]:
    fitted: Fitted
    held_out: Found  # in the training images, in the pixels of their scenes


@dataclass(frozen=True, eq=False)
class DetectorTraining(Fit[Trained[Any]]):
    scenes: SceneSource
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
        def visit[Result](
            task: Callable[[int, Any], Result], images: Sequence[int]
        ) -> Iterator[Result]:
            chosen = tuple(self.images[image] for image in images)
            return run.each(lambda turn, get: task(images[turn], self.scenes.scene(get)), chosen)

        known = self.truth, self.folds, self.originals, self.seed
        corpus = Corpus(visit, *known, run.workers, run.progress, run.checkpoints(self))
        fitted = self.detector.fit(corpus)
        return Trained(fitted.whole, self.detector.held_out(fitted, corpus))

    def cost(self) -> Cost:
        fit, boxes = self.fitting_cost, self.held_out_bytes
        return Cost(fit.disk + boxes, fit.memory + 2 * boxes, fit.seconds)

    @property
    def fitting_cost(self) -> Cost:
        originals, classes = self.images[: self.originals], self.truth.unboxed.shape[1]
        return self.scenes.training_cost(self.detector, originals, classes)

    @property
    def held_out_bytes(self) -> int:
        boxes = self.originals * self.truth.unboxed.shape[1] * min(self.detector.detections, 10)
        return BOX_BYTES * boxes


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
        return Cost(self.training.fitting_cost.disk)


@dataclass(frozen=True, eq=False)
class FittedConfidence(Fit[Confidence]):
    training: DetectorTraining
    context: Calibrated | None
    rows: IntArray = field(compare=False)  # of its images among the context's, which imply them

    stage = "train"
    name = "confidence"
    value_type = Confidence

    def compute(self, run: Run) -> Confidence:
        found = run.value(self.training).held_out
        return Confidence.fit(found, self.held_out_context(run), self.training.truth)

    def held_out_context(self, run: Run) -> FloatArray:
        if not self.context:
            return np.zeros((len(self.images), 0))
        scores = run.value(self.context.scores)[self.rows]
        return run.value(self.context)(scores).probabilities

    def cost(self) -> Cost:
        classes = self.training.truth.unboxed.shape[1]
        memory = 2 * self.training.held_out_bytes
        return Cost(8 * classes**2, memory, 0.02 * classes + 1e-4 * classes**2)


@dataclass(frozen=True, eq=False)
class AlignedConfidence(Fit[Confidence]):
    """For the boxes of the whole detector, where `confidence` is for those of its folds."""

    places: IntArray  # of its images among the training images
    is_absent: BoolArray  # (images, classes)
    boxes: Finder
    confidence: FittedConfidence

    stage = "train"
    name = "aligned-confidence"
    value_type = Confidence

    def compute(self, run: Run) -> Confidence:
        fit, whole = self.confidence, Found.joined(run.values(self.boxes, self.images))
        classes = self.is_absent.shape[1]
        held_out = run.value(fit.training).held_out.best_scores(len(fit.images), classes)
        best = held_out[self.places], whole.best_scores(len(self.images), classes)
        return run.value(fit).aligned(*best, self.is_absent)

    def cost(self) -> Cost:
        return Cost(self.confidence.cost().disk)


@dataclass(frozen=True, eq=False)
class HeldOut(SetNode[Found]):
    """What `Detected` is for other images: each one's boxes are from models without its fold."""

    confidence: FittedConfidence

    stage = "train"
    name = "held-out-detections"
    value_type = Found

    def compute(self, run: Run) -> Found:
        fit, training = self.confidence, self.confidence.training
        found = run.value(fit)(run.value(training).held_out, fit.held_out_context(run))
        return found.resized(training.scenes.sizes(self.images), [i.size for i in self.images])

    def cost(self) -> Cost:
        size = self.confidence.training.held_out_bytes
        return Cost(size, 4 * size)

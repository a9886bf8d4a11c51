"""detect: the boxes in each image. `evaluate` and `predict` both run these nodes."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.datasets.pictures import Picture
from vocrec.detection.confidence import Confidence
from vocrec.detection.found import Found
from vocrec.detection.point_detector import PointDetector
from vocrec.stages.predict import Predictions
from vocrec.stages.scenes import Framed, Scenes, Staged
from vocrec.store.nodes import FLOPS, Cost, ImageNode, Lookup, Node, Run, SetNode, Storage

BOX_BYTES = 36


@dataclass(frozen=True, eq=False)
class Finder(ImageNode[Found]):
    """A detector's boxes, in the pixels of the scene."""

    stage = "detect"
    name = "boxes"
    value_type = Found

    @property
    @abstractmethod
    def scenes(self) -> Framed: ...

    @property
    @abstractmethod
    def other_rankings(self) -> tuple[str, ...]:
        """As a `Detector` names them."""


@dataclass(frozen=True, eq=False)
class ScoreMaps(ImageNode[FloatArray]):
    scene: Staged
    fitted: Node[Any]
    detector: PointDetector
    classes: int

    stage = "detect"
    name = "maps"
    value_type = np.ndarray
    storage = Storage.NEVER

    def compute(self, image: Picture, get: Lookup) -> FloatArray:
        return self.detector.maps(get(self.fitted), get(self.scene))

    def cost(self, image: Picture) -> Cost:
        scenes = self.scene.scenes
        tiles = math.prod(scenes.loader.working_size(*image.size)) / scenes.pitch**2
        return Cost(memory=8 * tiles * self.classes)


@dataclass(frozen=True, eq=False)
class Boxes(Finder):
    scene: Staged
    fitted: Node[Any]
    maps: ScoreMaps

    @property
    def scenes(self) -> Scenes:
        return self.scene.scenes

    @property
    def detector(self) -> PointDetector:
        return self.maps.detector

    @property
    def other_rankings(self) -> tuple[str, ...]:
        return self.detector.other_rankings

    def compute(self, image: Picture, get: Lookup) -> Found:
        return self.detector.find(get(self.fitted), get(self.scene), get(self.maps))

    def cost(self, image: Picture) -> Cost:
        scenes, detector, classes = self.scenes, self.detector, self.maps.classes
        operations = detector.operations(scenes.pairs(image), scenes.words, scenes.length, classes)
        return Cost(BOX_BYTES * classes * min(detector.detections, 10), 1e8, operations / FLOPS)


@dataclass(frozen=True, eq=False)
class Detected(SetNode[Found]):
    """In the images' own pixels, and ranked first by the log-odds of being right."""

    context: Predictions | None
    boxes: Finder
    confidence: Node[Confidence]

    stage = "detect"
    name = "detections"
    value_type = Found

    def compute(self, run: Run) -> Found:
        found = Found.joined(run.values(self.boxes, self.images))
        nothing = np.zeros((len(self.images), 0))
        context = run.value(self.context).probabilities if self.context else nothing
        found = run.value(self.confidence)(found, context)
        return found.resized(self.boxes.scenes.sizes(self.images), [i.size for i in self.images])

    def cost(self) -> Cost:
        size = sum(self.boxes.cost(image).disk for image in self.images[:1]) * len(self.images)
        return Cost(size, 4 * size)

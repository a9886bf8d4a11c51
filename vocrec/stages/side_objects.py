"""`side=objects` and `side=model`: object confidence maps (Chen 2013, section 4.4.1)."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from vocrec.datasets.examples import Split
from vocrec.datasets.names import class_key
from vocrec.datasets.pictures import Mirrored, Picture
from vocrec.datasets.trials import ACCIDENTAL_SHARE
from vocrec.detection.confidence import Confidence
from vocrec.detection.confidence_maps import confidence_map
from vocrec.detection.found import Found
from vocrec.errors import count, require, some
from vocrec.evaluation.boxes import mirrored
from vocrec.features.images import ImageLoader
from vocrec.model.file import load
from vocrec.model.model import Model
from vocrec.stages.contextualize import InContext
from vocrec.stages.detect import Detected, Finder
from vocrec.stages.detection_graph import DetectionGraph
from vocrec.stages.graph import Graph
from vocrec.stages.side import Guide, Maps, SideMaps, SideSource
from vocrec.stages.train_detector import HeldOut
from vocrec.store.nodes import Cost, Images, Lookup, Node, View

#: Gives the size of a map.
MAP = ImageLoader(max_side=64)


@dataclass(frozen=True, eq=False)
class Sightings(View, ABC):
    """What one detector finds."""

    columns: tuple[int, ...]  # its class for each map, or −1

    @abstractmethod
    def found(self, image: Picture, get: Lookup, size: tuple[int, int]) -> Found:
        """As if the image had that size, and ranked first by log-odds."""


@dataclass(frozen=True, eq=False)
class Detecting(Sightings):
    boxes: Finder
    confidence: Node[Confidence]

    def found(self, image: Picture, get: Lookup, size: tuple[int, int]) -> Found:
        found = get(self.confidence).without_context(get(self.boxes))
        return found.resized(self.boxes.scenes.sizes((image,)), [size])


@dataclass(frozen=True, eq=False)
class Recalling(Sightings):
    """In a training image, by the model that has not seen it."""

    held_out: HeldOut

    def found(self, image: Picture, get: Lookup, size: tuple[int, int]) -> Found:
        if isinstance(image, Mirrored):
            found = self.found(image.original, get, size)
            return replace(found, boxes=mirrored(found.boxes, size[0]))
        found, place = get(self.held_out), self._places[image]
        own = found[slice(*found.images.searchsorted(np.array([place, place + 1], np.int32)))]
        return replace(own, images=own.images - place).resized([image.size], [size])

    @cached_property
    def _places(self) -> dict[Picture, int]:
        return {image: place for place, image in enumerate(self.held_out.images)}


@dataclass(frozen=True, eq=False)
class ObjectMaps(SideMaps):
    detectors: tuple[Sightings, ...]
    power: float
    #: What takes its place for images that are not training images.
    successor: ObjectMaps | None = field(default=None, compare=False)

    name = "object-maps"

    def compute(self, image: Picture, get: Lookup) -> Maps:
        size, maps = MAP.working_size(*image.size), []
        for detector in self.detectors:
            found = detector.found(image, get, size)
            maps.append([confidence_map(found, column, size) for column in detector.columns])
        return Maps.of((np.max(maps, axis=0) ** self.power).astype(np.float16))

    def for_other(self, images: Images) -> ObjectMaps | None:
        return self.successor

    def cost(self, image: Picture) -> Cost:
        maps = len(self.detectors[0].columns)
        size = 2 * maps * math.prod(MAP.working_size(*image.size))
        return Cost(size, 16 * size, 1e-4 * maps * len(self.detectors))


@dataclass(frozen=True)
class _Confidences(SideSource):
    power: float = 0.35  # of the probabilities

    def __post_init__(self) -> None:
        require(0 < self.power <= 10, "power must be above 0 and at most 10")


@dataclass(frozen=True)
class Objects(_Confidences):
    """A map for each class: at each point, the surer of the detectors that the run trains."""

    features: int | None = None

    trains_detectors = True

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.features is None or self.features >= 1, "features must be at least 1, or null")

    def guides(self, graph: Graph) -> list[Guide]:
        require(
            graph.train.has_boxes,
            f"split '{graph.train.name}' has no boxes to train a detector on. Take the maps from "
            "another detector with side=model, or from files with side=folder, or use "
            "pooling=ghm_saliency. Without boxes, the most accurate preset is experiment=fused.",
        )
        recalling, detecting = [], []
        for own in self._graphs(graph):
            places = {name: place for place, name in enumerate(own.classes)}
            columns = tuple(places.get(name, -1) for name in graph.classes)
            recalling.append(Recalling(columns, own.held_out))
            detecting.append(Detecting(columns, own.boxes, own.confidence))
        maps = ObjectMaps(tuple(recalling), self.power, ObjectMaps(tuple(detecting), self.power))
        return [Guide(maps, column) for column in range(len(graph.classes))]

    def remarks(self, graph: Graph, command: str) -> list[str]:
        return [note for own in self._graphs(graph) for note in own.remarks("train")]

    def _graphs(self, graph: Graph) -> list[DetectionGraph]:
        return [DetectionGraph.assisting(graph, each) for each in graph.config.side_detectors]


@dataclass(frozen=True)
class ExportedDetector(_Confidences):
    """The map of one `label` for all classes, or else each class's own."""

    file: str | None = field(default=None, compare=False)
    label: str | None = None

    @property
    def places(self) -> list[str | None]:
        return [self.file]

    def guides(self, graph: Graph) -> list[Guide]:
        output: Node[Any] = self._model.output
        columns = self._columns(graph.classes)
        if isinstance(output, InContext):
            places = {column: place for place, column in enumerate(output.detections.columns)}
            output, columns = output.detections.found, tuple(places.get(k, -1) for k in columns)
        assert isinstance(output, Detected)
        detector = Detecting(columns, output.boxes, output.confidence)
        maps = ObjectMaps((detector,), self.power)
        return [Guide(maps, column) for column in range(len(detector.columns))]

    def remarks(self, graph: Graph, command: str) -> list[str]:
        return [
            f"{self.file} was trained on {count(seen, 'image')} of split '{split.name}'"
            for split in graph.splits(command)
            if (seen := self._refuse_seen(split))
        ]

    @cached_property
    def _model(self) -> Model:
        require(self.file, "side=model needs side.file=FILE, from `vocrec export task=detection`.")
        model = load(str(self.file))
        require(model.task == "detection", f"side.file={self.file} is not a detector's model.")
        return model

    def _columns(self, classes: tuple[str, ...]) -> tuple[int, ...]:
        known = self._model.classes
        places = {class_key(name): place for place, name in enumerate(known)}
        wanted = [self.label] if self.label else known if len(known) == 1 else classes
        lacking = [name for name in wanted if class_key(name) not in places]
        require(
            not lacking,
            f"{self.file} does not detect {some(lacking)}. Set side.label to the one whose map "
            f"serves all classes: {', '.join(known)}",
        )
        return tuple(places[class_key(name)] for name in wanted)

    def _refuse_seen(self, split: Split) -> int:
        """How many of its images the detector was trained on, if they are few enough to pass."""
        seen = sum(image.content in self._model.trained_on for image in split.images)
        require(
            seen <= ACCIDENTAL_SHARE * len(split),
            f"{self.file} was trained on {count(seen, 'image')} of split '{split.name}', whose "
            "maps would be better than those of new images. Use side=objects, which holds them "
            "out, or a detector of other images.",
        )
        return seen

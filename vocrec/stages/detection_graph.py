"""The nodes of `task=detection`. The classifier is there to give the detector its context."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress, cycle
from typing import Any

import numpy as np

from vocrec.arrays import BoolArray, FloatArray
from vocrec.datasets.drawing import first_of_each_class, shuffled
from vocrec.datasets.examples import Split
from vocrec.detection.corpus import Truth
from vocrec.detection.dpm.detector import Dpm
from vocrec.detection.interface import Detector
from vocrec.detection.point_detector import PointDetector
from vocrec.errors import count, require
from vocrec.evaluation.boxes import mirrored, sides
from vocrec.evaluation.detection import Objects
from vocrec.learning.folds import stratified_folds
from vocrec.stages.detect import Boxes, Detected, Finder, ScoreMaps
from vocrec.stages.graph import Graph
from vocrec.stages.owners import Detection
from vocrec.stages.predict import Predictions, scores_of
from vocrec.stages.pyramids import Pyramids, Scanned
from vocrec.stages.scenes import Scenes, Staged
from vocrec.stages.train import Calibrated
from vocrec.stages.train_detector import (
    AlignedConfidence,
    DetectorTraining,
    FittedConfidence,
    FittedDetector,
    HeldOut,
)
from vocrec.store.nodes import Images, SetNode, Wired
from vocrec.store.plan import Goal

TINY = "narrower than one tile or cell of the shrunken image. For those, raise image.max_side."
#: The whole detector's scores are compared with its folds' on so many training images.
ALIGNING_IMAGES = 64


class DetectionGraph(Graph):
    @classmethod
    def assisting(cls, graph: Graph, detection: Detection) -> DetectionGraph:
        """Of a detector that gives `graph` its maps or its context. Both get the same one."""
        config, options = graph.config, replace(graph.config.options, flip=False)
        own = replace(config, detection=detection, side=None, vocabulary=None, options=options)
        return graph.assistants.setdefault(detection, cls(own, graph.trial))

    @property
    def settings(self) -> Detection:
        assert self.config.detection
        return self.config.detection

    @cached_property
    def trained_classes(self) -> tuple[str, ...]:
        """Those with a box to learn from."""
        return tuple(name for name, found in self._objects.items() if not found.difficult.all())

    @cached_property
    def taught(self) -> Split:
        """The training images that the detector learns from. The classifier has them all."""
        return self.train.where(self._is_taught)

    def remarks(self, command: str) -> list[str]:
        notes = super().remarks(command) + resizing_remarks(self.splits(command))
        if not self.config.model:
            ours, given = (
                Objects.concatenated(o.values()) for o in (self._objects, self.train.objects())
            )
            if tiny := int((ours.difficult & ~given.difficult).sum()):
                notes.append(f"left out {count(tiny, 'training box')}: {TINY}")
            if len(self.taught) < len(self.train):
                share = f"{len(self.taught):,} of {count(len(self.train), 'training image')}"
                notes.append(f"the detector learns from {share}")
            notes += self._detector.remarks(_usual_boxes(self._objects))
        return notes

    @cached_property
    def confidence(self) -> FittedConfidence:
        rows = np.flatnonzero(self._is_taught)
        return FittedConfidence(self.taught.images, self._training, self._context, rows)

    @cached_property
    def aligned(self) -> AlignedConfidence:
        train, rng = self.taught, np.random.default_rng(self.config.options.seed)
        places = np.sort(rng.permutation(len(train))[:ALIGNING_IMAGES])
        images, is_absent = tuple(train.images[i] for i in places), train.labels(self.classes) < 0
        return AlignedConfidence(images, places, is_absent[places], self.boxes, self.confidence)

    @cached_property
    def held_out(self) -> HeldOut:
        return HeldOut(self.taught.images, self.confidence)

    @cached_property
    def fitted(self) -> FittedDetector:
        return FittedDetector(self.taught.images, self._training)

    @property
    def exported(self) -> SetNode[Any]:
        return self._outcome_for(())

    def detected(self, images: Images) -> Detected:
        fit = self._context
        context = Predictions(images, scores_of(images, self.classifier), fit) if fit else None
        return Detected(images, context, self.boxes, self.aligned)

    def _goals(self) -> dict[str, Callable[[], list[Goal]]]:
        def fits() -> list[Goal]:
            return [Goal(self.held_out), Goal(self.fitted)]

        goals = super()._goals()
        own = {"train": fits, "export": lambda: [Goal(self.aligned), *fits()]}
        return {**goals, **own, "detect": goals["evaluate"]}

    def _outcome_for(self, images: Images) -> Detected:
        return self.detected(images)

    def _of_model(self, output: SetNode[Any]) -> SetNode[Any]:
        return output

    @property
    def _roots(self) -> list[Wired]:
        return [self._scenes, self.vectors] if self._context else [self._scenes]

    @cached_property
    def _context(self) -> Calibrated | None:
        """If every image shows every class, a classifier has nothing to tell."""
        if not self.settings.context or not (self.train.labels(self.classes) < 0).any():
            return None
        return self.calibration

    @cached_property
    def _scenes(self) -> Scenes | Pyramids:
        pipeline, detector = self.settings.pipeline, self._detector
        if isinstance(detector, PointDetector):
            return pipeline.scenes(self._maker, detector)
        assert isinstance(detector, Dpm)
        return Pyramids(pipeline.image, detector.features)

    @cached_property
    def boxes(self) -> Finder:
        scenes, fitted, classes = self._scenes, self.fitted, len(self.classes)
        detector: Any = self._detector
        if isinstance(scenes, Pyramids):
            return Scanned(scenes, fitted, detector, classes)
        scene = Staged(scenes)
        return Boxes(scene, fitted, ScoreMaps(scene, fitted, detector, classes))

    @cached_property
    def _training(self) -> DetectorTraining:
        train, detector, seed = self.taught, self._detector, self.config.options.seed
        require(
            self.classes, f"every box of split '{train.name}' is marked difficult, or is {TINY}"
        )
        kin = self.train.kin[self._is_taught]  # two may be related through one that is left out
        require(
            len(set(kin)) > 1,
            f"the detector needs at least two unrelated images of split '{train.name}', to hold "
            "one out.",
        )
        images = tuple(compress(self._training_images, cycle(self._is_taught)))  # with any mirrors
        folds = stratified_folds(train.labels(self.classes), detector.folds, seed, kin)
        folds = np.resize(folds, len(images))
        return DetectorTraining(
            images, self._scenes, self._truth, folds, len(train), detector, seed
        )

    @cached_property
    def _is_taught(self) -> BoolArray:
        train, wanted = self.train, self.settings.train_per_class
        is_taught = np.full(len(train), not wanted)
        if wanted:
            empty = np.flatnonzero((train.labels() < 0).all(axis=1)).tolist()
            shown: dict[int, list[str]] = defaultdict(list, {image: [] for image in empty})
            for name, objects in self._objects.items():
                for image in np.unique(objects.images[~objects.difficult]).tolist():
                    shown[image].append(name)
            order = shuffled([train.ids[i] for i in shown], f"detector {self.config.options.seed}")
            is_taught[list(shown)] = first_of_each_class(list(shown.values()), order, wanted)
        return is_taught

    @cached_property
    def _detector(self) -> Detector:
        assert isinstance(self.settings.detector, Detector)
        return self.settings.detector.suited_to(_usual_boxes(self._scaled))

    @cached_property
    def _scaled(self) -> dict[str, Objects]:
        """In the pixels of the scenes."""
        train, loader = self.train, self.settings.pipeline.image
        sizes = np.array([loader.working_size(*image.size) for image in train.images])
        return scaled(train.objects(), sizes / train.frames)

    @cached_property
    def _objects(self) -> dict[str, Objects]:
        """The same. One that is narrower than a tile counts as difficult."""

        def marked(objects: Objects) -> Objects:
            is_tiny = sides(objects.boxes).min(axis=1) < self._scenes.least_side
            return replace(objects, difficult=objects.difficult | is_tiny)

        return {name: marked(objects) for name, objects in self._scaled.items()}

    @property
    def _truth(self) -> Truth:
        train, is_taught = self.taught, self._is_taught
        places = is_taught.cumsum() - 1
        kept = (o[is_taught[o.images]] for o in map(self._objects.__getitem__, self.classes))
        by_class = [replace(each, images=places[each.images]) for each in kept]
        truth = Truth.by_class(by_class, train.unboxed(self.classes))
        if not self.config.options.flip:
            return truth
        objects, classes, unboxed = truth.objects, truth.classes, truth.unboxed
        boxes = mirrored(objects.boxes, self._scenes.sizes(train.images)[objects.images, 0])
        twins = replace(objects, images=objects.images + len(train), boxes=boxes)
        return Truth(
            Objects.concatenated([objects, twins]), np.tile(classes, 2), np.tile(unboxed, (2, 1))
        )


def resizing_remarks(splits: Sequence[Split]) -> list[str]:
    sizes = np.array([image.size for split in splits for image in split.images])
    resized = (np.vstack([split.frames for split in splits]) != sizes).any(axis=1).sum()
    note = f"scaled the boxes of {count(resized, 'image')} resized since annotation"
    return [note] if resized else []


def scaled(objects: Mapping[str, Objects], factors: FloatArray) -> dict[str, Objects]:
    """`factors` is (images, 2)."""
    factors = np.tile(factors, 2)
    return {name: replace(o, boxes=o.boxes * factors[o.images]) for name, o in objects.items()}


def _usual_boxes(objects: Mapping[str, Objects]) -> dict[str, FloatArray]:
    """Those that are not difficult, of the classes that have any."""
    return {name: o.boxes[~o.difficult] for name, o in objects.items() if not o.difficult.all()}

"""The nodes of `classifier=regions` and `detector=regions`, which learn from image labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from vocrec.arrays import IntArray
from vocrec.errors import require
from vocrec.evaluation.boxes import mirrored, sides
from vocrec.evaluation.detection import Detections
from vocrec.evaluation.localisation import best_boxes
from vocrec.learning.folds import stratified_folds
from vocrec.regions.locating import nearest_on_grid
from vocrec.regions.method import RegionDetector, Regions
from vocrec.stages.detect import Detected
from vocrec.stages.detection_graph import resizing_remarks
from vocrec.stages.draw import subject_of
from vocrec.stages.graph import Graph
from vocrec.stages.pipeline import Pipeline
from vocrec.stages.retrieve import query_of
from vocrec.stages.search import Latents, LatentScores, RegionBoxes, Search
from vocrec.stages.tiles import Outlook
from vocrec.stages.train_regions import (
    ChosenCost,
    Course,
    FirstWindows,
    FittedRegions,
    RegionFolds,
    RegionTraining,
    WeakConfidence,
)
from vocrec.stages.vectors import Learnable
from vocrec.store.nodes import Images, SetNode, Wired
from vocrec.store.plan import Goal


class RegionGraph(Graph):
    @property
    def settings(self) -> Regions:
        assert isinstance(self.config.classifier, Regions)
        return self.config.classifier

    @cached_property
    def training(self) -> RegionTraining:
        known, settings, images = self._examples, self.settings, self._examples.images
        course = Course(self._outlook, known.labels, known.kin, self._c, settings, known.seed)
        if moves := settings.first_moves:
            first = FirstWindows(images, replace(course, settings=settings.locator), moves)
            return RegionTraining(images, course, first)
        return RegionTraining(images, course, self._given if settings.init == "boxes" else None)

    @cached_property
    def cross_validated(self) -> RegionFolds:
        known, training = self._examples, self.training
        fold_of = stratified_folds(known.labels, known.svm.folds, known.seed, known.kin)
        return RegionFolds(known.images, known.labels, fold_of, training, training.course)

    @property
    def drawn(self) -> Learnable | Latents:
        return subject_of(self.outcome)

    def _goals(self) -> dict[str, Callable[[], list[Goal]]]:
        def retrieval() -> list[Goal]:
            query_of(self)
            return [Goal(self.outcome)]

        return {
            **super()._goals(),
            "pool": lambda: self._for_all_images(self._outlook.inputs),
            "train": lambda: [Goal(self.cross_validated), Goal(self.training)],
            "retrieve": retrieval,
        }

    def _outcome_for(self, images: Images) -> SetNode[Any]:
        return LatentScores(images, Latents(self._search))

    @property
    def _roots(self) -> list[Wired]:
        return [self._outlook]

    @property
    def _pipeline(self) -> Pipeline:
        return self.config.pipeline

    @cached_property
    def _outlook(self) -> Outlook:
        return self._pipeline.outlook(self._maker, self.settings)

    @cached_property
    def _search(self) -> Search:
        model = FittedRegions(self.train.images, self.training)
        return Search(self._outlook, model, self.settings, len(self.classes))

    @cached_property
    def _c(self) -> ChosenCost | float:
        return self.config.svm.c or ChosenCost(tiles=self._outlook.tiles, **vars(self._examples))

    @property
    def _has_boxes(self) -> bool:
        return any(example.boxes for example in self.train.examples)

    @property
    def _given(self) -> IntArray:
        """(images, classes, 4): on the grid, for each one's largest object, or else zeros."""
        train = self.train
        require(self._has_boxes, f"init=boxes needs boxes, and split '{train.name}' has none.")
        windows, objects = np.zeros((len(train), len(self.classes), 4), np.int32), train.objects()
        for column, name in enumerate(self.classes):
            own = objects[name][~objects[name].difficult]
            boxes = own.boxes / np.tile(train.frames, 2)[own.images]
            areas, largest = best_boxes(
                Detections(own.images, sides(boxes).prod(1), boxes), len(train)
            )
            windows[areas > 0, column] = self.settings.cuts * nearest_on_grid(largest[areas > 0])
        twins = mirrored(windows.reshape(-1, 4), self.settings.side).reshape(windows.shape)
        return np.concatenate([windows, twins])[: len(self._training_images)]


class RegionDetectionGraph(RegionGraph):
    @property
    def settings(self) -> RegionDetector:
        assert self.config.detection
        assert isinstance(self.config.detection.detector, RegionDetector)
        return self.config.detection.detector

    def remarks(self, command: str) -> list[str]:
        return resizing_remarks(self.splits(command))

    @cached_property
    def located(self) -> Detected | None:
        """What is found in the training images, if that is to be judged by boxes, or mapped."""
        is_wanted = not self.config.model and (self._has_boxes or self.config.options.maps)
        return self._outcome_for(self.train.images) if is_wanted else None

    @property
    def exported(self) -> SetNode[Any]:
        return self._outcome_for(())

    def _goals(self) -> dict[str, Callable[[], list[Goal]]]:
        goals = super()._goals()

        def with_located(command: str) -> Callable[[], list[Goal]]:
            return lambda: [*([Goal(self.located)] if self.located else []), *goals[command]()]

        judged = {command: with_located(command) for command in ("train", "evaluate", "export")}
        return {**goals, **judged, "detect": goals["evaluate"]}

    def _outcome_for(self, images: Images) -> Detected:
        return Detected(images, None, *self._detecting)

    def _of_model(self, output: SetNode[Any]) -> SetNode[Any]:
        return output

    @cached_property
    def _detecting(self) -> tuple[RegionBoxes, WeakConfidence]:
        return RegionBoxes(self._search), WeakConfidence(self.train.images, self.cross_validated)

    @property
    def _pipeline(self) -> Pipeline:
        assert self.config.detection
        return self.config.detection.pipeline

    @cached_property
    def _c(self) -> float:
        return self.settings.c

"""The nodes of a run with `context`. They are the same for both tasks."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.context.system import Examples
from vocrec.datasets.examples import Split
from vocrec.detection.corpus import Truth
from vocrec.errors import require
from vocrec.evaluation.accuracy import is_exclusive
from vocrec.learning.folds import stratified_folds
from vocrec.model.graphs import for_other
from vocrec.stages.context_files import ResultFiles, too_good
from vocrec.stages.contextualize import (
    Components,
    ContextTraining,
    Detections,
    FittedSystem,
    InContext,
    RoundWeights,
)
from vocrec.stages.detection_graph import DetectionGraph, scaled
from vocrec.stages.extract import draw_images
from vocrec.stages.graph import Graph
from vocrec.stages.owners import Context
from vocrec.stages.predict import Scores, scores_of
from vocrec.stages.train import Gram, GramClassifier
from vocrec.stages.vectors import FirstCell, Fused
from vocrec.store.nodes import Given, Images, Node, SetNode, is_artifact
from vocrec.store.plan import Goal

#: The principal components are those of at most so many training images.
COMPONENT_IMAGES = 3000


class ContextGraph(Graph):
    @property
    def settings(self) -> Context:
        assert self.config.context
        return self.config.context

    @property
    def is_exclusive(self) -> bool:
        if self.config.model:
            return self.config.model.fitted[FittedSystem.name].value.calibration.exclusive
        return is_exclusive(self.train.labels(self.classes))

    def remarks(self, command: str) -> list[str]:
        if self.config.model:
            return []
        notes = super().remarks(command)
        if self._detector:
            notes += self._detector.remarks("train")
        training, labels = self.training, self.training.examples.labels
        if isinstance(scores := training.scores, Given):
            notes += too_good("scores", scores.value, labels)
        if isinstance(boxes := training.detections.found, Given):
            notes += too_good("detections", boxes.value.best_scores(*labels.shape), labels)
        return notes

    @cached_property
    def training(self) -> ContextTraining:
        settings, train, seed = self.settings, self.train, self.config.options.seed
        require(
            train.has_boxes or not (self._detector or self.config.options.task == "detection"),
            f"split '{train.name}' has no boxes to train a detector on. Leave context out, or take "
            "another system's boxes with context.detections=DIR. Without boxes, the most accurate "
            "preset is experiment=fused.",
        )
        labels, sizes = train.labels(self.classes), np.array([each.size for each in train.images])
        objects = scaled(train.any_objects(), sizes / train.frames)
        truth = Truth.by_class([objects[c] for c in self.classes], train.unboxed(self.classes))
        folds = stratified_folds(labels, self.config.svm.folds, seed, train.kin)
        if settings.files.scores:
            scores, classifier, points = self._filed_scores(train), None, None
        else:
            scores, classifier = self.cross_validated, self._on_grams
            points = self._points(classifier.images)
        if self._detector:
            detections = self._renumbered(self._detector.held_out)
        else:
            detections = self._filed_boxes(train)
        examples = Examples(labels, truth, sizes, folds, seed)
        return ContextTraining(
            train.images, scores, classifier, points, detections, examples, settings.method
        )

    @property
    def exported(self) -> SetNode[Any]:
        return self._outcome_for(())

    @property
    def _on_grams(self) -> GramClassifier:
        assert isinstance(self.classifier, GramClassifier)
        return self.classifier

    def _goals(self) -> dict[str, Callable[[], list[Goal]]]:
        goals = super()._goals()

        def both() -> list[Goal]:
            return [Goal(self.training), Goal(self.outcome)]

        own = {"train": lambda: [Goal(self.training)], "detect": goals["evaluate"]}
        return {**goals, **own, "contextualize": both}

    def _outcome_for(self, images: Images) -> InContext:
        training, settings = self.training, self.settings
        scores: Node[FloatArray]
        points = None
        if settings.files.scores:
            scores = self._filed_scores(self.test)
        else:
            weights = RoundWeights(self.classifier.images, self._on_grams, training)
            scores = scores_of(images, self.classifier, weights, 1 + settings.method.rounds)
            points = training.points and for_other(training.points, images)
        if self._detector:
            detections = self._renumbered(self._detector.detected(images))
        else:
            detections = self._filed_boxes(self.test)
        fitted = FittedSystem(training.images, training), settings.method, len(self.classes)
        return InContext(images, scores, points, detections, *fitted)

    def _of_model(self, output: SetNode[Any]) -> SetNode[Any]:
        return output

    @property
    def _detector(self) -> DetectionGraph | None:
        detection = self.settings.detection
        return DetectionGraph.assisting(self, detection) if detection else None

    def _points(self, images: Images) -> Scores | None:
        """Of one part's whole image. A part that is stored is the quickest to read."""
        if not (dimensions := self.settings.method.dimensions):
            return None
        _, vectors = self.vectors.by_class[0]
        cells = [FirstCell(part) for part in vectors.parts]
        cell = max(cells, key=lambda each: all(map(is_artifact, each.inputs)))
        drawn = draw_images(self.train.images, COMPONENT_IMAGES, self.config.options.seed)
        components = Components(drawn, Gram(drawn, cell, "dot"), dimensions)
        return Scores(images, components, Fused((cell,), (1.0,)), dimensions)

    def _renumbered(self, found: Node[Any]) -> Detections:
        assert self._detector
        return Detections(found, tuple(map(self.classes.index, self._detector.classes)))

    def _filed_scores(self, split: Split) -> Node[FloatArray]:
        return Given("scores", self._files("scores").scores(split))

    def _filed_boxes(self, split: Split) -> Detections:
        found = Given("boxes", self._files("detections").boxes(split))
        return Detections(found, tuple(range(len(self.classes))))

    def _files(self, key: str) -> ResultFiles:
        folder = getattr(self.settings.files, key)
        return ResultFiles(f"context.{key}", folder, self.train, self.classes)

"""train, for adaptable regions. No node here knows of a box, unless `init=boxes` gives it some."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.datasets.pictures import Picture
from vocrec.detection.confidence import Confidence
from vocrec.learning.calibration import Calibration
from vocrec.learning.folds import fold_masks
from vocrec.learning.gram import gram_matrix
from vocrec.learning.svm import Svm, at_once
from vocrec.regions.convex import Cache
from vocrec.regions.inference import RegionModel
from vocrec.regions.joint import Joint
from vocrec.regions.lessons import Lessons
from vocrec.regions.locating import Locating, first_caches
from vocrec.regions.method import Regions
from vocrec.regions.pyramid import pyramid_cells
from vocrec.regions.tiles import Gallery
from vocrec.regions.training import State, held_out_scores
from vocrec.stages.tiles import Outlook, Tiled
from vocrec.stages.train import HeldOutScores
from vocrec.store.nodes import FLOPS, Cost, Fit, Run, View


@dataclass(frozen=True, eq=False)
class ChosenCost(Fit[FloatArray]):
    """The C under which the pyramid cross-validates best. A search is too slow to try several."""

    tiles: Tiled
    labels: IntArray
    kin: IntArray
    svm: Svm
    seed: int

    stage = "train"
    name = "cost"
    value_type = np.ndarray

    def compute(self, run: Run) -> FloatArray:
        gallery = Gallery.of(list(run.values(self.tiles, self.images)))
        gram = gram_matrix(pyramid_cells(gallery, self.tiles.words), len(gallery), run.workers)
        by_class = at_once(gram, self.labels.shape[1], run.workers)
        c, _ = self.svm.cross_validate(by_class, self.labels, self.kin, self.seed)
        return np.array([c])

    def cost(self) -> Cost:
        count, words = len(self.images), self.tiles.words
        seconds = count**2 * (5 * words / FLOPS + 5e-8 * self.labels.shape[1])
        return Cost(8, 4 * count**2 + 16 * count * words, seconds)


@dataclass(frozen=True, eq=False)
class Course(View):
    """What a training reads, and how."""

    outlook: Outlook
    labels: IntArray
    kin: IntArray
    c: ChosenCost | float
    settings: Regions
    seed: int

    def lessons(self, run: Run, node: Fit[Any]) -> Lessons:
        """Of the node's images. It keeps the checkpoints."""
        outlook, settings, images = self.outlook, self.settings, node.images
        searched = images if outlook.proposals else images[:1]
        return Lessons(
            settings.structure(outlook.tiles.words),
            Gallery.of(list(run.values(outlook.tiles, images))),
            list(run.each(lambda i, get: outlook.windows(settings, images[i], get), searched)),
            self.labels,
            run.value(self.c).item() if isinstance(self.c, ChosenCost) else self.c,
            *(self.kin, self.seed, run.workers, run.progress, run.checkpoints(node)),
        )

    def cost(self, image: Picture, passes: int) -> Cost:
        """Of so many over images like that one."""
        settings, (count, classes) = self.settings, self.labels.shape
        length = Joint(settings.structure(self.outlook.tiles.words)).length
        search = self.outlook.search_seconds(settings, image, classes)
        memory = count * (2 * self.outlook.tiles.cost(image).disk + 3 * length)
        seconds = passes * count * (search + 4e-9 * classes * length)
        return Cost(classes * (4 * length + 64 * count), memory + 24 * classes * length, seconds)


@dataclass(frozen=True)
class Caches:
    joined: Cache  # one class's after another
    sizes: IntArray

    @classmethod
    def of(cls, states: Sequence[State]) -> Caches:
        sizes = np.array([len(state.cache.images) for state in states])
        return cls(Cache.concatenated(state.cache for state in states), sizes)

    def each(self) -> list[Cache]:
        ends = self.sizes.cumsum()
        return [self.joined[end - size : end] for size, end in zip(self.sizes, ends, strict=True)]


@dataclass(frozen=True, eq=False)
class FirstWindows(Fit[Caches]):
    course: Course
    moves: int

    stage = "train"
    name = "first-windows"
    value_type = Caches

    def compute(self, run: Run) -> Caches:
        lessons = self.course.lessons(run, self)
        return Caches.of(Locating(lessons, first_caches(lessons), self.moves).run())

    def cost(self) -> Cost:
        return self.course.cost(self.images[0], 3 * self.moves)


@dataclass(frozen=True)
class TrainedRegions:
    model: RegionModel
    c: float
    objectives: FloatArray  # (classes, rounds)
    caches: Caches


@dataclass(frozen=True, eq=False)
class RegionTraining(Fit[TrainedRegions]):
    course: Course
    start: FirstWindows | IntArray | None  # an array is as `first_caches` takes it

    stage = "train"
    name = "regions"
    value_type = TrainedRegions

    def compute(self, run: Run) -> TrainedRegions:
        lessons = self.course.lessons(run, self)
        if isinstance(self.start, FirstWindows):
            first = run.value(self.start).each()
        else:
            first = first_caches(lessons, self.start)
        states = self.course.settings.fit(lessons, first)
        model = lessons.model(state.weights for state in states)
        objectives = np.stack([state.objectives for state in states])
        return TrainedRegions(model, lessons.c, objectives, Caches.of(states))

    def cost(self) -> Cost:
        return self.course.cost(self.images[0], 2 * self.course.settings.rounds + 1)


@dataclass(frozen=True, eq=False)
class FittedRegions(Fit[RegionModel]):
    """The part of a training that an exported model holds."""

    training: RegionTraining

    stage = "train"
    name = "region-model"
    value_type = RegionModel

    def compute(self, run: Run) -> RegionModel:
        return run.value(self.training).model

    def cost(self) -> Cost:
        return Cost(self.training.cost().disk)


@dataclass(frozen=True, eq=False)
class RegionFolds(HeldOutScores):
    training: RegionTraining
    course: Course

    def compute(self, run: Run) -> FloatArray:
        lessons, caches = self.course.lessons(run, self), run.value(self.training).caches.each()
        return held_out_scores(lessons, caches, list(fold_masks(self.fold_of)))

    def cost(self) -> Cost:
        cost, folds = self.course.cost(self.images[0], 2), int(self.fold_of.max()) + 1
        return Cost(4 * self.labels.size, cost.memory + folds * cost.disk, cost.seconds)


@dataclass(frozen=True, eq=False)
class WeakConfidence(Fit[Confidence]):
    """Without boxes, all that can be learned is how likely the image is to show the class."""

    scores: HeldOutScores

    stage = "train"
    name = "confidence"
    value_type = Confidence

    def compute(self, run: Run) -> Confidence:
        own = slice(len(self.images))  # any mirror images come after them
        fit = Calibration.separate(run.value(self.scores)[own], self.scores.labels[own])
        return Confidence(np.column_stack([fit.slopes, fit.offsets]))

    def cost(self) -> Cost:
        return Cost(16 * self.scores.labels.shape[1], seconds=1e-6 * self.scores.labels.size)

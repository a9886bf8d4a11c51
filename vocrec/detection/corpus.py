"""The training images of a detector, which are too many to hold, and what is known of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.evaluation.boxes import overlap, share_inside
from vocrec.evaluation.detection import MIN_OVERLAP, Objects, by_value
from vocrec.learning.latent import NO_CHECKPOINTS, Checkpoints
from vocrec.parallel import SERIAL, Progress, Workers, no_progress


@dataclass(frozen=True)
class Truth:
    """The objects of all classes."""

    objects: Objects
    classes: IntArray  # (objects,)
    #: (images, classes): whether the image may hold the class, though it has no box of it.
    unboxed: BoolArray

    @classmethod
    def by_class(cls, objects: Sequence[Objects], unboxed: BoolArray) -> Truth:
        classes = np.arange(len(objects)).repeat([len(each.images) for each in objects])
        return cls(Objects.concatenated(objects), classes, unboxed)

    def of(self, image: int) -> IntArray:
        """The numbers of an image's objects."""
        return self._by_image.get(image, np.zeros(0, np.intp))

    def of_class(self, column: int) -> Objects:
        return self.objects[self.classes == column]

    def among(self, chosen: BoolArray) -> Truth:
        return replace(self, objects=self.objects[chosen], classes=self.classes[chosen])

    def negatives(
        self, image: int, classes: IntArray, boxes: FloatArray, max_overlap: float
    ) -> BoolArray:
        """Which of `boxes` (..., 4) are surely not of their `classes` (...). The two broadcast."""
        classes = np.broadcast_to(classes, np.broadcast_shapes(classes.shape, boxes.shape[:-1]))
        boxes, negative = np.broadcast_to(boxes, (*classes.shape, 4)), ~self.unboxed[image, classes]
        for each in self.of(image):
            own, box = classes == self.classes[each], self.objects.boxes[each]
            if self.objects.crowd[each]:
                negative[own] &= share_inside(boxes[own], box) < MIN_OVERLAP
            else:
                negative[own] &= overlap(boxes[own], box) < max_overlap
        return negative

    @cached_property
    def _by_image(self) -> dict[int, IntArray]:
        return by_value(self.objects.images)


class Visit[Scene](Protocol):
    def __call__[Result](
        self, task: Callable[[int, Scene], Result], images: Sequence[int]
    ) -> Iterator[Result]:
        """The results for these images, in order. Tasks may run at the same time."""


@dataclass(frozen=True)
class Corpus[Scene]:
    """Images go by their positions. Those from `originals` on are mirror images of the others."""

    visit: Visit[Scene]
    truth: Truth  # in the pixels of the scenes
    folds: IntArray  # (images,)
    originals: int
    seed: int = 0
    workers: Workers = SERIAL
    progress: Progress = no_progress
    checkpoints: Checkpoints = NO_CHECKPOINTS

    @property
    def classes(self) -> int:
        return self.truth.unboxed.shape[1]

    @property
    def fold_numbers(self) -> list[int]:
        return np.unique(self.folds).tolist()

    @cached_property
    def shuffled(self) -> list[int]:
        """The originals. Any run of them is a fair sample, however the data set is sorted."""
        return np.random.default_rng(self.seed).permutation(self.originals).tolist()

    def examples(self, most: int) -> BoolArray:
        """The objects to learn from: `most` that are not difficult, spread over the classes."""
        usable = np.flatnonzero(~self.truth.objects.difficult)
        usable = np.random.default_rng(self.seed).permutation(usable)
        is_mirrored = self.truth.objects.images[usable] >= self.originals
        usable = usable[np.argsort(is_mirrored, kind="stable")]
        turns = np.zeros(len(usable), np.intp)
        for members in by_value(self.truth.classes[usable]).values():
            turns[members] = np.arange(len(members))
        chosen = np.zeros(len(self.truth.classes), bool)
        chosen[usable[np.argsort(turns, kind="stable")[:most]]] = True
        return chosen

    def usual(self, without: int | None = None) -> Truth:
        """The objects that are not difficult, and not in that fold unless all are."""
        objects = self.truth.objects
        chosen = ~objects.difficult & (self.folds[objects.images] != without)
        return self.truth.among(chosen if chosen.any() else ~objects.difficult)

    def showing(self, objects: BoolArray) -> list[int]:
        """The images that these objects are in."""
        return np.unique(self.truth.objects.images[objects]).tolist()

    def each[Result](
        self, title: str, task: Callable[[int, Scene], Result], images: Sequence[int]
    ) -> Iterator[Result]:
        with self.progress(f"train: {title}", len(images), "image") as tick:
            for result in self.visit(task, images):
                tick()
                yield result

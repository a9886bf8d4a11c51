"""What adaptable regions learn from: images, their classes, and windows to choose among."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.learning.folds import fold_masks, stratified_folds
from vocrec.learning.latent import NO_CHECKPOINTS, Checkpoints
from vocrec.parallel import SERIAL, Progress, Tick, Workers, no_progress, no_tick
from vocrec.regions.convex import Cache, Convex
from vocrec.regions.inference import Choices, RegionModel, Windows
from vocrec.regions.joint import Joint
from vocrec.regions.structure import Structure
from vocrec.regions.tiles import Gallery


@dataclass(frozen=True)
class Lessons:
    structure: Structure
    gallery: Gallery
    #: Each image's windows, in tiles. If there is one entry, it is for all.
    boxes: Sequence[IntArray]
    labels: IntArray  # (images, classes): 1, −1, or 0 for an image that takes no part
    c: float
    kin: IntArray | None = None  # as in `stratified_folds`
    seed: int = 0
    workers: Workers = SERIAL
    progress: Progress = no_progress
    checkpoints: Checkpoints = NO_CHECKPOINTS

    @property
    def classes(self) -> range:
        return range(self.labels.shape[1])

    @cached_property
    def joint(self) -> Joint:
        return Joint(self.structure)

    def convex(self, column: int, cache: Cache) -> Convex:
        return Convex(self.joint, self.gallery, self.labels[:, column], self.c, cache)

    def folds(self, count: int) -> list[BoolArray]:
        """The images of each."""
        return list(fold_masks(stratified_folds(self.labels, count, self.seed, self.kin)))

    def windows(self, image: int) -> Windows:
        return Windows.shared(
            self.boxes[image % len(self.boxes)], self.structure, self.gallery.side
        )

    def model(self, weights: Iterable[FloatArray]) -> RegionModel:
        return self.joint.model(np.stack(list(weights)))

    def best(self, model: RegionModel, images: IntArray, tick: Tick = no_tick) -> Choices:
        """(images, the model's classes)."""

        def search(image: int) -> Choices:
            tick()
            return model.best(self.gallery[image], self.windows(image))

        return Choices.stacked(self.workers.map(search, images))

"""extract: each image's descriptors, and the sample of them that vocabularies are fitted to."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from vocrec.arrays import Array
from vocrec.datasets.pictures import Picture
from vocrec.errors import require
from vocrec.features.images import ImageLoader
from vocrec.features.points import Feature, LearnedFeature, Points, Tokens
from vocrec.store.nodes import FLOPS, Cost, ImageNode, Images, Lookup, Storage

#: Larger data sets give their sample from a seeded choice of images.
LEAST_PER_IMAGE = 64


@dataclass(frozen=True)
class Descriptors(ImageNode[Points]):
    """Equal ones are one node, so that a classifier and a detector describe an image once."""

    loader: ImageLoader
    feature: Feature

    stage = "extract"
    name = "descriptors"
    value_type: ClassVar[type] = Points
    version = 2
    storage = Storage.WITHIN_BUDGET
    value_bytes: ClassVar[int] = 1

    @staticmethod
    def of(loader: ImageLoader, feature: Feature) -> Descriptors:
        if isinstance(feature, LearnedFeature):
            return Learned(loader, feature)
        return Descriptors(loader, feature)

    def compute(self, image: Picture, get: Lookup) -> Points:
        return self.feature(image.pixels(self.loader, self.feature.mode))

    @property
    def row_bytes(self) -> int:
        return self.feature.dimensions * self.value_bytes

    def most_points(self, image: Picture) -> int:
        return self.feature.most_points(*self.loader.working_size(*image.size))

    def cost(self, image: Picture) -> Cost:
        points, pixels = self.most_points(image), math.prod(image.size)
        size = points * (self.row_bytes + 8)
        return Cost(size, size + 8 * pixels, 1e-7 * points + 7e-9 * pixels)


@dataclass(frozen=True, eq=False)
class Learned(Descriptors):
    feature: LearnedFeature

    name = "tokens"
    value_type = Tokens
    version = 1
    storage = Storage.ALWAYS
    value_bytes = 2

    def cost(self, image: Picture) -> Cost:
        size = super().cost(image).disk
        return Cost(size, 100 * size, 2 * self.feature.operations(self.most_points(image)) / FLOPS)


@dataclass(frozen=True, eq=False)
class Sample(ImageNode[Array]):
    descriptors: Descriptors
    per_image: int
    seed: int

    stage = "extract"
    name = "sample"
    value_type = np.ndarray

    def compute(self, image: Picture, get: Lookup) -> Array:
        return draw_rows(get(self.descriptors).descriptors, self.per_image, image, self.seed)

    def most_points(self, image: Picture) -> int:
        return min(self.per_image, self.descriptors.most_points(image))

    def cost(self, image: Picture) -> Cost:
        return Cost(disk=self.most_points(image) * self.descriptors.row_bytes, seconds=1e-4)


@dataclass(frozen=True)
class Sampling:
    """About `size` descriptors, drawn evenly from the training images."""

    size: int = 256_000

    def __post_init__(self) -> None:
        require(self.size >= 1, "size must be at least 1")

    def choose(self, images: Images, seed: int) -> tuple[Images, int]:
        """The images to draw from, and how many descriptors from each."""
        chosen = draw_images(images, math.ceil(self.size / LEAST_PER_IMAGE), seed)
        return chosen, math.ceil(self.size / len(chosen))


def shrinking_remarks(
    loader: ImageLoader, features: Iterable[Feature], images: Iterable[Picture]
) -> list[str]:
    """A note, if images lose detail that a network would see."""
    side = max((each.side for each in features if isinstance(each, LearnedFeature)), default=0)
    if side <= loader.max_side or all(max(image.size) <= loader.max_side for image in images):
        return []
    return [f"images are shrunk, and then enlarged for the network. Set image.max_side={side}."]


def draw_images(images: Images, most: int, seed: int) -> Images:
    return tuple(
        images[i] for i in sorted(np.random.default_rng(seed).permutation(len(images))[:most])
    )


def draw_rows(rows: Array, most: int, image: Picture, seed: int) -> Array:
    """The same ones for an image, whatever others there are."""
    rng = np.random.default_rng([seed, int(image.digest, 16)])
    return rows[rng.choice(len(rows), min(most, len(rows)), replace=False)]

"""The training images' points in bytes, from which one class after another is pooled.

All classes' vectors would not fit a disk, and the points of all images do not fit memory. These are
read in less time than pooling takes. Other images are pooled for all classes at once, without them.
"""

from dataclasses import dataclass, replace

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.rounding import restored, rounded
from vocrec.datasets.pictures import Picture
from vocrec.features.points import Points
from vocrec.stages.encode import Encoded, Projected
from vocrec.stages.extract import Descriptors
from vocrec.store.nodes import Cost, ImageNode, Images, Lookup, Storage


@dataclass(frozen=True, eq=False)
class Rounded(ImageNode[Points]):
    projected: Projected
    codes: Encoded

    stage = "encode"
    name = "rounded-points"
    value_type = Points

    def compute(self, image: Picture, get: Lookup) -> Points:
        values = rounded(get(self.codes.vocabulary).mixture, get(self.projected), get(self.codes))
        return replace(get(self.projected.descriptors), descriptors=values)

    def for_other(self, images: Images) -> Descriptors:
        return self.projected.descriptors

    def cost(self, image: Picture) -> Cost:
        size = self.projected.most_values(image) * (1 + 8 / self.projected.dimensions)
        return Cost(size, size, 3e-10 * size)


@dataclass(frozen=True, eq=False)
class Restored(ImageNode[FloatArray]):
    rounded: Rounded
    codes: Encoded

    stage = "pool"
    name = "restored-points"
    value_type = np.ndarray
    storage = Storage.NEVER

    def compute(self, image: Picture, get: Lookup) -> FloatArray:
        mixture = get(self.codes.vocabulary).mixture
        return restored(mixture, get(self.rounded).descriptors, get(self.codes))

    def for_other(self, images: Images) -> Projected:
        return self.codes.projected

    def cost(self, image: Picture) -> Cost:
        values = self.codes.projected.most_values(image)
        return Cost(memory=4 * values, seconds=3e-10 * values)

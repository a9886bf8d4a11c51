"""encode: each point's few (word, weight) pairs. This is the costly step, so it is stored."""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.codes import Codes
from vocrec.coding.interface import Encoder
from vocrec.datasets.pictures import Picture
from vocrec.stages.extract import Descriptors
from vocrec.stages.train_gmm import FittedVocabulary
from vocrec.store.nodes import FLOPS, Cost, ImageNode, Lookup, Node, Storage


@dataclass(frozen=True, eq=False)
class Projected(ImageNode[FloatArray]):
    """A node of its own, so that encoding and pooling in one pass share it."""

    descriptors: Descriptors
    vocabulary: Node[FittedVocabulary]
    dimensions: int

    stage = "encode"
    name = "projections"
    value_type = np.ndarray
    storage = Storage.NEVER

    def compute(self, image: Picture, get: Lookup) -> FloatArray:
        return get(self.vocabulary).projection(get(self.descriptors).descriptors)

    def most_values(self, image: Picture) -> int:
        return self.descriptors.most_points(image) * self.dimensions

    def cost(self, image: Picture) -> Cost:
        values = self.most_values(image)
        operations = 2 * values * self.descriptors.feature.dimensions
        return Cost(memory=4 * values, seconds=operations / FLOPS)


@dataclass(frozen=True, eq=False)
class Encoded(ImageNode[Codes]):
    projected: Projected
    vocabulary: Node[FittedVocabulary]
    words: int
    encoder: Encoder

    stage = "encode"
    name = "codes"
    value_type = Codes

    def compute(self, image: Picture, get: Lookup) -> Codes:
        return self.encoder.encode(get(self.vocabulary).mixture, get(self.projected))

    def cost(self, image: Picture) -> Cost:
        points = self.projected.descriptors.most_points(image)
        each = self.encoder.workload(self.words, self.projected.dimensions)
        size = points * (2 + 6 * each.pairs)
        return Cost(size, 2 * size, points * each.operations / FLOPS)

"""encode: each point's few (word, weight) pairs. This is the costly step, so it is stored."""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.codes import Codes
from vocrec.coding.interface import Encoder
from vocrec.datasets.image_files import ImageFile
from vocrec.stages.extract import Descriptors
from vocrec.stages.train_gmm import Vocabulary
from vocrec.store.nodes import FLOPS, Cost, ImageNode, Lookup, Storage


@dataclass(frozen=True, eq=False)
class Projected(ImageNode[FloatArray]):
    """A node of its own, so that encoding and pooling in one pass share it."""

    descriptors: Descriptors
    vocabulary: Vocabulary

    stage = "encode"
    name = "projections"
    value_type = np.ndarray
    storage = Storage.NEVER

    def compute(self, image: ImageFile, get: Lookup) -> FloatArray:
        return get(self.vocabulary).projection(get(self.descriptors).descriptors)

    def cost(self, image: ImageFile) -> Cost:
        values = self.descriptors.most_points(image) * self.vocabulary.pca.dim
        operations = 2 * values * self.descriptors.feature.dimensions
        return Cost(memory=4 * values, seconds=operations / FLOPS)


@dataclass(frozen=True, eq=False)
class Encoded(ImageNode[Codes]):
    projected: Projected
    vocabulary: Vocabulary
    encoder: Encoder

    stage = "encode"
    name = "codes"
    value_type = Codes

    def compute(self, image: ImageFile, get: Lookup) -> Codes:
        return self.encoder(get(self.vocabulary).mixture, get(self.projected))

    def cost(self, image: ImageFile) -> Cost:
        points, words = self.projected.descriptors.most_points(image), self.vocabulary.gmm.size
        size = points * (2 + 6 * self.encoder.usual_pairs(words))
        return Cost(size, 2 * size, 4 * points * words * self.vocabulary.pca.dim / FLOPS)

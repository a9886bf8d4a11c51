"""pool: one normalised vector for each image, stored as a row of float16."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.interface import Coding
from vocrec.datasets.pictures import Picture
from vocrec.errors import require
from vocrec.pooling.normalization import Normalization
from vocrec.pooling.partition import Pooling
from vocrec.stages.encode import Encoded, Projected
from vocrec.stages.extract import Descriptors
from vocrec.stages.train_gmm import FittedVocabulary
from vocrec.store.nodes import Cost, ImageNode, Images, Lookup, Node, Run


@dataclass(frozen=True, eq=False)
class Pooled(ImageNode[FloatArray]):
    descriptors: Descriptors
    vocabulary: Node[FittedVocabulary]
    projected: Projected
    codes: Encoded
    coding: Coding
    pooling: Pooling
    norm: Normalization

    stage = "pool"
    name = "vectors"
    value_type = np.ndarray

    @property
    def length(self) -> int:
        word_length = self.coding.word_length(self.projected.dimensions)
        return self.pooling.cell_count * self.codes.words * word_length

    def compute(self, image: Picture, get: Lookup) -> FloatArray:
        partition = self.pooling(get(self.descriptors))
        mixture = get(self.vocabulary).mixture
        cells = self.coding(mixture, get(self.projected), get(self.codes), partition)
        vector = self.norm(cells, partition.shares)
        require(
            self.norm.l2 or abs(vector).max() <= np.finfo(np.float16).max,
            "the vectors are too large to store without normalisation. Set norm.l2=true.",
        )
        return vector.astype(np.float16)[None]

    def cost(self, image: Picture) -> Cost:
        values = self.descriptors.most_points(image) * self.projected.dimensions
        return Cost(2 * self.length, 32 * self.length, 5e-10 * values + 6e-9 * self.length)

    def columns(self, run: Run, images: Images, title: str) -> Iterator[FloatArray]:
        """The images' vectors, a block of columns at a time."""
        return run.columns(self, images, self.length, title)

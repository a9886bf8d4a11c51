"""pool: one normalised vector for each image, stored as a row of float16."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.interface import Coding
from vocrec.datasets.pictures import Picture
from vocrec.errors import require
from vocrec.features.points import Points
from vocrec.pooling.guided import Guided
from vocrec.pooling.normalization import Normalization
from vocrec.pooling.partition import Partition, Pooling
from vocrec.simd.halves import as_halves
from vocrec.stages.encode import Encoded
from vocrec.stages.side import Guide
from vocrec.stages.train_gmm import FittedVocabulary
from vocrec.store.nodes import Cost, ImageNode, Images, Lookup, Node, Run


@dataclass(frozen=True, eq=False)
class Pooled(ImageNode[FloatArray]):
    descriptors: ImageNode[Points]
    vocabulary: Node[FittedVocabulary]
    projected: ImageNode[FloatArray]
    codes: Encoded
    coding: Coding
    pooling: Pooling | Guided
    norm: Normalization
    guide: Guide | None = None  # for a pooling that needs a map

    stage = "pool"
    name = "vectors"
    value_type = np.ndarray

    @property
    def length(self) -> int:
        return self.cell_count * self.cell_length

    @cached_property
    def cell_count(self) -> int:
        return self.pooling.cell_count

    @property
    def cell_length(self) -> int:
        return self.codes.words * self.coding.word_length(self.codes.projected.dimensions)

    def partition(self, get: Lookup) -> Partition:
        points = replace(get(self.descriptors), descriptors=get(self.projected))
        if not isinstance(self.pooling, Guided):
            return self.pooling(points)
        assert self.guide
        return self.guide.partition(self.pooling, points, get)

    def compute(self, image: Picture, get: Lookup) -> FloatArray:
        partition, mixture = self.partition(get), get(self.vocabulary).mixture
        cells = self.coding(mixture, get(self.projected), get(self.codes), partition)
        vector = self.norm(cells, partition.shares)
        require(
            self.norm.l2 or abs(vector).max() <= np.finfo(np.float16).max,
            "the vectors are too large to store without normalisation. Set norm.l2=true.",
        )
        return as_halves(vector)[None]

    def cost(self, image: Picture) -> Cost:
        values = self.codes.projected.most_values(image)
        return Cost(2 * self.length, 32 * self.length, 5e-10 * values + 6e-9 * self.length)

    def columns(self, run: Run, images: Images, title: str) -> Iterator[FloatArray]:
        """The images' vectors, a block of columns at a time."""
        return run.columns(self, images, self.length, title)

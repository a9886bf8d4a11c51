"""pool: one normalised vector for each image, stored as a row of float16."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.interface import Coding
from vocrec.datasets.image_files import ImageFile
from vocrec.pooling.normalization import Normalization
from vocrec.pooling.partition import Pooling
from vocrec.stages.encode import Encoded, Projected
from vocrec.stages.extract import Descriptors
from vocrec.stages.train_gmm import Vocabulary
from vocrec.store.nodes import Cost, ImageNode, Images, Lookup
from vocrec.store.runner import Runner


@dataclass(frozen=True, eq=False)
class Pooled(ImageNode[FloatArray]):
    descriptors: Descriptors
    vocabulary: Vocabulary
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
        word_length = self.coding.word_length(self.vocabulary.pca.dim)
        return self.pooling.cell_count * self.vocabulary.gmm.size * word_length

    def compute(self, image: ImageFile, get: Lookup) -> FloatArray:
        partition = self.pooling(get(self.descriptors))
        mixture = get(self.vocabulary).mixture
        cells = self.coding(mixture, get(self.projected), get(self.codes), partition)
        return self.norm(cells).astype(np.float16)[None]

    def cost(self, image: ImageFile) -> Cost:
        values = self.descriptors.most_points(image) * self.vocabulary.pca.dim
        return Cost(2 * self.length, 32 * self.length, 5e-10 * values + 6e-9 * self.length)

    def columns(self, run: Runner, images: Images, title: str) -> Iterator[FloatArray]:
        """The images' stored vectors, a block of columns at a time."""
        return run.columns(self, images, self.length, title)

"""pool, with product quantisation: only the bytes are stored, and blocks of them are expanded."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np

from vocrec.arrays import ByteArray, FloatArray
from vocrec.coding.quantization import Codebook, ProductQuantization, fragments
from vocrec.datasets.pictures import Picture
from vocrec.stages.extract import draw_images, draw_rows
from vocrec.stages.pool import Pooled
from vocrec.stages.vectors import expanded
from vocrec.store.nodes import FLOPS, Cost, Fit, ImageNode, Images, Lookup, Node, Run, Storage

#: The codebook is fitted to this many fragments of each of this many training images.
FRAGMENTS, IMAGES = 1024, 256


@dataclass(frozen=True, eq=False)
class Unstored(Pooled):
    """It has the key of `Pooled`, so vectors that another run stored are still read."""

    storage = Storage.NEVER


@dataclass(frozen=True, eq=False)
class Fragments(ImageNode[FloatArray]):
    vectors: Pooled
    length: int
    seed: int

    stage = "pool"
    name = "fragments"
    value_type = np.ndarray

    def compute(self, image: Picture, get: Lookup) -> FloatArray:
        return draw_rows(fragments(get(self.vectors), self.length), FRAGMENTS, image, self.seed)

    def cost(self, image: Picture) -> Cost:
        return Cost(disk=2 * FRAGMENTS * self.length)


@dataclass(frozen=True, eq=False)
class Quantizer(Fit[Codebook]):
    sample: Fragments
    quantization: ProductQuantization

    stage = "pool"
    name = "codebook"
    value_type = Codebook

    def compute(self, run: Run) -> Codebook:
        sample = np.concatenate(list(run.values(self.sample, self.images)))
        return self.quantization.fit(sample, seed=self.sample.seed, workers=run.workers)

    def cost(self) -> Cost:
        count = len(self.images) * FRAGMENTS
        return Cost(1024 * self.sample.length, 16 * count * self.sample.length, 2e-6 * count)


@dataclass(frozen=True, eq=False)
class Compressed(ImageNode[ByteArray]):
    vectors: Pooled
    codebook: Node[Codebook]
    fragment: int

    stage = "pool"
    name = "compressed"
    value_type = np.ndarray

    @classmethod
    def of(
        cls, vectors: Pooled, method: ProductQuantization, training: Images, seed: int
    ) -> Compressed:
        vectors = Unstored(*(getattr(vectors, field.name) for field in fields(vectors)))
        sample = Fragments(vectors, method.fragment, seed)
        codebook = Quantizer(draw_images(training, IMAGES, seed), sample, method)
        return cls(vectors, codebook, method.fragment)

    @property
    def stored_length(self) -> int:
        return math.ceil(self.vectors.length / self.fragment)

    @property
    def length(self) -> int:
        return self.stored_length * self.fragment

    @property
    def cell_count(self) -> int:
        return self.vectors.cell_count

    @property
    def cell_length(self) -> int:
        return self.vectors.cell_length

    def compute(self, image: Picture, get: Lookup) -> ByteArray:
        return get(self.codebook).compress(get(self.vectors))[None]

    def cost(self, image: Picture) -> Cost:
        return Cost(self.stored_length, 8 * self.length, 2048 * self.length / FLOPS)

    def columns(self, run: Run, images: Images, title: str) -> Iterator[FloatArray]:
        codes = run.columns(self, images, self.stored_length, title)
        return expanded(codes, run.value(self.codebook).expand, self.fragment, run.workers)

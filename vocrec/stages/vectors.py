"""What a classifier learns from: stored rows, seen through views that keep nothing."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from vocrec.arrays import FloatArray, spans
from vocrec.learning.feature_map import AdditiveMap
from vocrec.parallel import Workers
from vocrec.store.nodes import Images, Run, View
from vocrec.store.reading import column_spans

#: Rows are expanded in runs of about this many values, which stay in the cache.
RUN_VALUES = 2**17


class Vectors(Protocol):
    @property
    def length(self) -> int: ...

    @property
    def cell_count(self) -> int: ...

    @property
    def cell_length(self) -> int: ...

    def columns(self, run: Run, images: Images, title: str) -> Iterator[FloatArray]:
        """The images' vectors, a block of columns at a time. Each is valid until the next."""


@dataclass(frozen=True, eq=False)
class Fused(View):
    """Vectors end to end, each scaled so that it has its share of any kernel."""

    parts: tuple[Vectors, ...]
    shares: tuple[float, ...]

    @property
    def length(self) -> int:
        return sum(part.length for part in self.parts)

    def columns(self, run: Run, images: Images, title: str) -> Iterator[FloatArray]:
        for part, share in zip(self.parts, self.shares, strict=True):
            for block in part.columns(run, images, title):
                yield block if share == 1 else np.multiply(block, math.sqrt(share), out=block)

    @property
    def by_class(self) -> list[tuple[slice, Fused]]:
        """Runs of classes, each with the vectors that its classifiers read."""
        return [(slice(None), self)]

    def mapped(self, feature_map: AdditiveMap) -> Fused:
        return Fused(tuple(Mapped(part, feature_map) for part in self.parts), self.shares)


@dataclass(frozen=True, eq=False)
class ClassSpecific(View):
    """Vectors of one length for each class. They are too many to store."""

    each: tuple[Fused, ...]

    @property
    def length(self) -> int:
        return self.each[0].length

    @property
    def by_class(self) -> list[tuple[slice, Fused]]:
        return [(slice(k, k + 1), vectors) for k, vectors in enumerate(self.each)]

    def mapped(self, feature_map: AdditiveMap) -> ClassSpecific:
        return ClassSpecific(tuple(vectors.mapped(feature_map) for vectors in self.each))


type Learnable = Fused | ClassSpecific


@dataclass(frozen=True, eq=False)
class Mapped(View):
    vectors: Vectors
    feature_map: AdditiveMap

    @property
    def length(self) -> int:
        return self.vectors.length * self.feature_map.growth

    @property
    def cell_count(self) -> int:
        return self.vectors.cell_count

    @property
    def cell_length(self) -> int:
        return self.vectors.cell_length * self.feature_map.growth

    def columns(self, run: Run, images: Images, title: str) -> Iterator[FloatArray]:
        blocks = self.vectors.columns(run, images, title)
        return expanded(blocks, self.feature_map, self.feature_map.growth, run.workers)


@dataclass(frozen=True, eq=False)
class FirstCell(View):
    """Under the usual poolings it is the whole image."""

    vectors: Vectors

    cell_count = 1

    @property
    def cell_length(self) -> int:
        return self.vectors.cell_length

    length = cell_length

    def columns(self, run: Run, images: Images, title: str) -> Iterator[FloatArray]:
        wanted = self.length
        for block in self.vectors.columns(run, images, title):
            yield block[:, :wanted]
            if (wanted := wanted - block.shape[1]) <= 0:
                break


def expanded(
    blocks: Iterable[FloatArray],
    expand: Callable[[FloatArray], FloatArray],
    growth: int,
    workers: Workers,
) -> Iterator[FloatArray]:
    """Blocks of the usual size, though `expand` makes `growth` columns of each."""

    def widened(narrow: FloatArray) -> FloatArray:
        wide = np.empty((len(narrow), narrow.shape[1] * growth), np.float32)
        runs = spans(len(wide), max(1, RUN_VALUES // wide.shape[1]))
        workers.run(lambda rows: np.copyto(wide[rows], expand(narrow[rows])), runs)
        return wide

    for block in blocks:
        for span in column_spans(max(1, len(block)) * growth, block.shape[1]):
            yield widened(block[:, span])

"""train, with a learned weight for each cell of each feature and coding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import ClassVar

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray
from vocrec.learning.gram import gram_matrix
from vocrec.learning.linear import LinearModel
from vocrec.learning.mkl import KernelLearning, mean_squares, weighted_sum
from vocrec.learning.svm import Kernels
from vocrec.parallel import built_once
from vocrec.stages.train import Classifier, Examples, FittedClassifier, Gram
from vocrec.stages.vectors import Learnable, Vectors
from vocrec.store.nodes import Cost, Run

#: The weights are learned at this C, unless `svm.c` is given.
USUAL_C = 10.0


@dataclass(frozen=True, eq=False)
class CellGrams(Gram):
    """(cells, images, images)"""

    name = "cell-grams"

    def compute(self, run: Run) -> FloatArray:
        blocks = self.vectors.columns(run, self.images, "train: Gram matrices")
        cells = groupby(_by_cell(blocks, _cells(self.vectors)), itemgetter(0))
        count, workers = len(self.images), run.workers
        return np.stack([gram_matrix(map(itemgetter(1), own), count, workers) for _, own in cells])

    def cost(self) -> Cost:
        cost, cells = super().cost(), self.vectors.cell_count
        return replace(cost, disk=cells * cost.disk, memory=cost.memory + 2 * cells * cost.disk)


@dataclass(frozen=True)
class FittedMkl(FittedClassifier):
    kernel_weights: FloatArray  # (1 or classes, parts, cells): shares of the kernel

    def details(self) -> dict[str, object]:
        return {**super().details(), "kernel_weights": self.kernel_weights.tolist()}


@dataclass(frozen=True, eq=False)
class MklClassifier(Classifier):
    learning: KernelLearning = KernelLearning()  # noqa: RUF009

    value_type = FittedMkl

    def compute(self, run: Run) -> FittedMkl:
        groups, nobody = range(len(self.vectors.by_class)), np.zeros(len(self.images), bool)
        factors = [self._factors(run, group, nobody) for group in groups]
        plain = super().compute(run)
        weights, shares = plain.model.weights, []
        for group, (classes, vectors) in enumerate(self.vectors.by_class):
            by_part = factors[group].reshape(len(vectors.parts), -1)
            parts = zip(vectors.parts, by_part, vectors.shares, strict=True)
            weights[classes] *= np.concatenate([own[_cells(p)] / share for p, own, share in parts])
            own = factors[group] * mean_squares(self._stack(run, group))
            shares.append((own / own.sum()).reshape(by_part.shape))
        model = LinearModel(weights, plain.model.biases)
        return FittedMkl(model, plain.c, plain.held_out, np.array(shares))

    def kernels(self, run: Run) -> Kernels:
        """The weights are learned again without each fold."""

        @built_once
        def gram(key: tuple[int, bytes]) -> FloatArray:
            group, out = key
            factors = self._factors(run, group, np.frombuffer(out, bool))
            return weighted_sum(self._stack(run, group), factors)

        groups = len(self.vectors.by_class)
        return lambda column, out: gram((column % groups, out.tobytes()))

    def cost(self) -> Cost:
        cost, grams = super().cost(), sum(gram.cost().disk for gram in self.grams)
        return replace(cost, memory=cost.memory + 1.5 * grams, seconds=4 * cost.seconds)

    def _stack(self, run: Run, group: int) -> FloatArray:
        grams = self._grams_of(run, group)
        return grams[0] if len(grams) == 1 else np.concatenate(grams)

    def _factors(self, run: Run, group: int, out: BoolArray) -> FloatArray:
        labels = self.labels[:, self.vectors.by_class[group][0]] * ~out[:, None]
        c = self.svm.c or USUAL_C
        return self.learning.factors(self._stack(run, group), labels, c, run.workers)


@dataclass(frozen=True)
class Mkl(KernelLearning):
    #: Settings that it learns instead.
    replaces: ClassVar[tuple[str, ...]] = ("features.weights", "coding.weights", "pooling.emphasis")

    def node(self, vectors: Learnable, examples: Examples) -> Classifier:
        return replace(MklClassifier.of(vectors, examples, gram=CellGrams), learning=self)


def _cells(vectors: Vectors) -> IntArray:
    """The cell of each column. Any padding at the end counts with the last."""
    cells = vectors.cell_count
    return np.minimum(np.arange(vectors.length) // vectors.cell_length, cells - 1)


def _by_cell(blocks: Iterator[FloatArray], cells: IntArray) -> Iterator[tuple[int, FloatArray]]:
    """The blocks, cut where one cell ends and the next begins."""
    for block in blocks:
        own, cells = np.split(cells, [block.shape[1]])
        numbers, starts = np.unique(own, return_index=True)
        yield from zip(numbers.tolist(), np.split(block, starts[1:], axis=1), strict=True)

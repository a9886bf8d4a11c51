"""Linear functions of windows' vectors, laid out as the kernels read them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.errors import require
from vocrec.learning.linear import LinearModel
from vocrec.simd import pack_affine, padded_rows


@dataclass(frozen=True, eq=False)
class Filters:
    weights: FloatArray  # (outputs, cells, words, the values of each channel in turn)
    biases: FloatArray  # (outputs,)
    lengths: tuple[int, ...]  # how many values each channel has

    def __len__(self) -> int:
        return len(self.biases)

    def __add__(self, others: Filters) -> Filters:
        """Its outputs, and then theirs."""
        weights, biases = (self.weights, others.weights), (self.biases, others.biases)
        return Filters(np.concatenate(weights), np.concatenate(biases), self.lengths)

    @cached_property
    def panels(self) -> list[FloatArray]:
        """For each channel, a packed matrix for each word and cell."""
        return [pack_affine(part.transpose(2, 1, 3, 0), 0) for part in self._channels()]

    @cached_property
    def rows(self) -> list[FloatArray]:
        """For each channel: (words, cells, outputs, padded values)."""
        return [padded_rows(part.transpose(2, 1, 0, 3)) for part in self._channels()]

    @cached_property
    def interleaved(self) -> FloatArray:
        """(cells, words, values, padded outputs)."""
        return padded_rows(np.moveaxis(self.weights, 0, -1))

    def _channels(self) -> list[FloatArray]:
        return np.split(self.weights, np.cumsum(self.lengths)[:-1], axis=-1)


@dataclass(frozen=True)
class Form:
    """The shape of a window's vector."""

    cells: int
    words: int
    lengths: tuple[int, ...]

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.cells, self.words, sum(self.lengths)

    @property
    def length(self) -> int:
        return math.prod(self.shape)

    def filters(self, model: LinearModel) -> Filters:
        return Filters(model.weights.reshape(-1, *self.shape), model.biases, self.lengths)

    def check(self, filters: Filters) -> None:
        require(
            (filters.weights.shape[1:], filters.lengths) == (self.shape, self.lengths),
            "these filters were made for vectors of another shape",
        )

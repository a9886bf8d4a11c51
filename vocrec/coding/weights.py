"""Codings with one value for each cell and word, made of the codes' weights alone."""

from abc import ABC, abstractmethod

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.codes import Codes, Workload
from vocrec.coding.gmm import Mixture
from vocrec.errors import require
from vocrec.pooling.partition import Partition


class WeightCoding(ABC):
    """Its settings all concern the codes, so it is its own encoder."""

    @abstractmethod
    def encode(self, mixture: Mixture, points: FloatArray) -> Codes: ...

    @abstractmethod
    def workload(self, words: int, dimensions: int) -> Workload: ...

    @abstractmethod
    def pool(self, codes: Codes, words: int, partition: Partition) -> FloatArray:
        """Returns (cells, words)."""

    def encoder(self) -> WeightCoding:
        return self

    def word_length(self, dimensions: int) -> int:
        return 1

    def __call__(
        self, mixture: Mixture, points: FloatArray, codes: Codes, partition: Partition
    ) -> FloatArray:
        return self.pool(codes, len(mixture.priors), partition)[..., None]


def combined(combine: np.ufunc, codes: Codes, words: int, partition: Partition) -> FloatArray:
    """(cells, words): 0 and all the weights there, combined by `np.add` or `np.maximum`."""
    require(len(codes.counts) == len(partition.atoms), "the partition must be that of these points")
    atoms = np.zeros((partition.cells.shape[1], words), np.float32)
    places = np.repeat(partition.atoms * np.intp(words), codes.counts) + codes.words
    combine.at(atoms.reshape(-1), places, codes.weights)
    return np.array([combine.reduce(atoms[members], initial=0) for members in partition.cells])

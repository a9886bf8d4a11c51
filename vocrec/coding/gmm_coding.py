"""Codings that are made of a mixture's statistics. They all share the stored posteriors."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from vocrec.arrays import FloatArray
from vocrec.coding.codes import Codes
from vocrec.coding.gmm import Mixture, Posteriors
from vocrec.coding.statistics import CellStatistics, cell_statistics
from vocrec.pooling.partition import Partition


@dataclass(frozen=True)
class GmmCoding(ABC):
    min_posterior: float = 0.01

    def __post_init__(self) -> None:
        self.encoder()  # checks the setting

    @abstractmethod
    def word_length(self, dimensions: int) -> int: ...

    @abstractmethod
    def pool(self, stats: CellStatistics, mixture: Mixture) -> FloatArray:
        """Returns (cells, words, word_length). An empty cell is all zeros."""

    def encoder(self) -> Posteriors:
        return Posteriors(self.min_posterior)

    def __call__(
        self, mixture: Mixture, points: FloatArray, codes: Codes, partition: Partition
    ) -> FloatArray:
        return self.pool(cell_statistics(mixture, points, codes, partition), mixture)

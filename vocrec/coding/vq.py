"""Vector quantisation (Chen 2013, Eq. 3.2): the share of a cell's points nearest to each word."""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.codes import Codes, Workload
from vocrec.coding.gmm import Mixture
from vocrec.coding.kmeans import search_among, search_operations
from vocrec.coding.search import check_probes
from vocrec.coding.weights import WeightCoding, combined
from vocrec.pooling.partition import Partition


@dataclass(frozen=True)
class Vq(WeightCoding):
    probes: int | None = 12  # as in vocrec.coding.search

    def __post_init__(self) -> None:
        check_probes(self.probes)

    def encode(self, mixture: Mixture, points: FloatArray) -> Codes:
        return Codes.of(search_among(mixture)(points, 1, self.probes))

    def workload(self, words: int, dimensions: int) -> Workload:
        return Workload(1, search_operations(words, dimensions, self.probes))

    def pointwise_dimensions(self, dimensions: int) -> int:
        return 0

    def pool(self, codes: Codes, words: int, partition: Partition) -> FloatArray:
        counts = combined(np.add, codes, words, partition)
        return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)

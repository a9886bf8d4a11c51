"""The Fisher vector (Chen 2013, Eq. 3.13 and 3.14). For a cell of N points:

u_k = Σ γ_k z_k / (N √π_k)        v_k = Σ γ_k (z_k² − 1) / (N √(2π_k))
"""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.codes import Codes
from vocrec.coding.gmm import Mixture, Posteriors
from vocrec.coding.statistics import CellStatistics, cell_statistics
from vocrec.pooling.partition import Partition


def fisher(stats: CellStatistics, priors: FloatArray) -> FloatArray:
    """Returns (cells, words, 2 * dimensions): u, then v. An empty cell is all zeros."""
    points = np.maximum(stats.counts.sum(axis=1), 1)
    scale = (1 / (points[:, None] * np.sqrt(priors)))[..., None].astype(np.float32)
    return np.concatenate([stats.first * scale, stats.second * (scale * 0.5**0.5)], axis=-1)


@dataclass(frozen=True)
class Fisher:
    min_posterior: float = 0.01

    def __post_init__(self) -> None:
        self.encoder()  # checks the setting

    def encoder(self) -> Posteriors:
        return Posteriors(self.min_posterior)

    def word_length(self, dimensions: int) -> int:
        return 2 * dimensions

    def __call__(
        self, mixture: Mixture, points: FloatArray, codes: Codes, partition: Partition
    ) -> FloatArray:
        return fisher(cell_statistics(mixture, points, codes, partition), mixture.priors)

"""The Fisher vector (Chen 2013, Eq. 3.13 and 3.14). For a cell of N points:

u_k = Σ γ_k z_k / (N √π_k)        v_k = Σ γ_k (z_k² − 1) / (N √(2π_k))
"""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.gmm import Mixture
from vocrec.coding.gmm_coding import GmmCoding
from vocrec.coding.statistics import CellStatistics


@dataclass(frozen=True)
class Fisher(GmmCoding):
    def word_length(self, dimensions: int) -> int:
        return 2 * dimensions

    def pointwise_dimensions(self, dimensions: int) -> int:
        return dimensions

    def pool(self, stats: CellStatistics, mixture: Mixture) -> FloatArray:
        scale = (1 / (stats.points * np.sqrt(mixture.priors)))[..., None].astype(np.float32)
        return np.concatenate([stats.first * scale, stats.second * (scale * 0.5**0.5)], axis=-1)

"""SuperVector (Chen 2013, Eq. 3.11 and 3.12). For a cell of N points, with p_k = Σγ_k / N:

    s_k = s √p_k        u_k = Σ γ_k (x − μ_k) / (N √p_k)

The thesis sums u_k over the points. Its source, Zhou et al. (2010), averages, as we do.
"""

import math
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.gmm import Mixture
from vocrec.coding.gmm_coding import GmmCoding
from vocrec.coding.statistics import CellStatistics
from vocrec.errors import require


@dataclass(frozen=True)
class SuperVector(GmmCoding):
    """s is `balance` times the root of the mixture's mean variance, to suit any feature."""

    balance: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 <= self.balance <= 1000, "balance must be from 0 to 1,000")

    def word_length(self, dimensions: int) -> int:
        return 1 + dimensions

    def pool(self, stats: CellStatistics, mixture: Mixture) -> FloatArray:
        s = self.balance * math.sqrt(mixture.priors @ mixture.variances.mean(axis=1))
        root_shares = np.sqrt(stats.counts / stats.points)[..., None]
        mass = np.maximum(stats.points[..., None] * root_shares, 1e-20)
        residuals = stats.first * np.sqrt(mixture.variances)
        return np.concatenate([s * root_shares, residuals / mass], axis=-1)

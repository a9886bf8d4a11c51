"""SuperCoding and MeanVector: how a cell's points move the mixture under MAP adaptation.

With n = Σγ and α = n/(n + relevance) in Chen 2013, Eq. 3.21 and 3.22, the shifts of a Gaussian's
mean and variance, in units of its own spread (Eq. 3.30), are

    u = Σγz / (n + relevance)        v = Σγ(z² − 1) / (n + relevance) − u²
"""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.gmm import Mixture
from vocrec.coding.gmm_coding import GmmCoding
from vocrec.coding.statistics import CellStatistics
from vocrec.errors import require


@dataclass(frozen=True)
class _Adaptation(GmmCoding):
    relevance: float = 64.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(1e-6 <= self.relevance <= 1e9, "relevance must be from 0.000001 to 1,000,000,000")

    def _mass(self, stats: CellStatistics) -> FloatArray:
        return stats.counts[..., None] + self.relevance


@dataclass(frozen=True)
class SuperCoding(_Adaptation):
    """u and v. With `weighted`, each is multiplied by √π, as the bound of Eq. 3.25 has it."""

    relevance: float = 256.0
    weighted: bool = False

    def word_length(self, dimensions: int) -> int:
        return 2 * dimensions

    def pool(self, stats: CellStatistics, mixture: Mixture) -> FloatArray:
        mass = self._mass(stats)
        mean_shift = stats.first / mass
        variance_shift = stats.second / mass - mean_shift**2
        shifts = np.concatenate([mean_shift, variance_shift], axis=-1)
        return shifts * np.sqrt(mixture.priors)[:, None] if self.weighted else shifts


@dataclass(frozen=True)
class MeanVector(_Adaptation):
    """√π·u. Distances between these are those between the vectors of Eq. 3.8, times √2."""

    def word_length(self, dimensions: int) -> int:
        return dimensions

    def pool(self, stats: CellStatistics, mixture: Mixture) -> FloatArray:
        return stats.first * (np.sqrt(mixture.priors)[:, None] / self._mass(stats))

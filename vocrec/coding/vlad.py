"""VLAD (Jégou et al. 2010; Chen 2013, section 3.3.1): u_k = Σ γ_k (x − μ_k).

With `min_posterior=1`, a point counts for its likeliest word alone, as in the original.
"""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.coding.gmm import Mixture
from vocrec.coding.gmm_coding import GmmCoding
from vocrec.coding.statistics import CellStatistics


@dataclass(frozen=True)
class Vlad(GmmCoding):
    def word_length(self, dimensions: int) -> int:
        return dimensions

    def pool(self, stats: CellStatistics, mixture: Mixture) -> FloatArray:
        return stats.first * np.sqrt(mixture.variances)

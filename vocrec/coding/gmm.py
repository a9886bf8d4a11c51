"""A Gaussian mixture with diagonal covariances, and its posteriors (Chen 2013, Eq. 3.5):

    γ_k(x) = π_k N(x; μ_k, σ_k²) / Σ_j π_j N(x; μ_j, σ_j²)

The logarithm of each numerator is linear in (x, x²), so all of them are one matrix product.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import Array, FloatArray, as_matrix
from vocrec.coding.codes import MOST_WORDS, Codes, Workload
from vocrec.errors import require
from vocrec.simd import load_kernel, pack_affine, padded_rows

if TYPE_CHECKING:
    from vocrec.coding import _gmm
else:
    _gmm = load_kernel("vocrec.coding._gmm")


@dataclass(frozen=True, eq=False)
class Mixture:
    priors: FloatArray  # (words,)
    means: FloatArray  # (words, dimensions)
    variances: FloatArray  # (words, dimensions)

    def __post_init__(self) -> None:
        require(
            self.means.ndim == 2
            and self.means.shape == self.variances.shape
            and self.priors.shape == self.means.shape[:1]
            and 1 <= len(self.priors) <= MOST_WORDS,
            f"a mixture has 1 to {MOST_WORDS:,} priors, each with a row of means and of variances",
        )
        require(
            (self.priors > 0).all() and (self.variances > 0).all(),
            "a mixture's priors and variances must be positive",
        )

    @classmethod
    def at(cls, means: FloatArray) -> Mixture:
        """Equal Gaussians of unit variance, whose statistics are plain sums of residuals."""
        return cls(np.full(len(means), 1 / len(means), np.float32), means, np.ones_like(means))

    @cached_property
    def padded_means(self) -> FloatArray:
        return padded_rows(self.means)

    @cached_property
    def _centre(self) -> FloatArray:
        """Expanding about the mixture's mean keeps float32 accurate for data far from 0."""
        return np.average(self.means, axis=0, weights=self.priors).astype(np.float32)

    def log_densities(self, about: FloatArray | float) -> tuple[FloatArray, FloatArray]:
        """The weights and biases of log π_k N(x; μ_k, σ_k²), on (x − about, (x − about)²)."""
        means = self.means.astype(np.float64) - about
        precisions = 1 / self.variances.astype(np.float64)
        weights = np.hstack([means * precisions, -precisions / 2]).T
        energy = means**2 * precisions - np.log(precisions / (2 * math.pi))
        return weights, np.log(self.priors) - energy.sum(axis=1) / 2

    @cached_property
    def _panels(self) -> FloatArray:
        weights, bias = self.log_densities(self._centre)
        return pack_affine(weights / math.log(2), bias / math.log(2), spare=-math.inf)

    def expect(self, points: FloatArray, min_posterior: float = 0.0) -> tuple[Codes, float]:
        """Each point's posteriors, and the sum of the points' log-likelihoods.

        A point keeps its best word and any other of at least `min_posterior`. What it keeps is
        rescaled to sum to 1.
        """
        points = as_matrix(points, self.means.shape[1])
        room = len(self.priors)  # for one point's pairs
        if min_posterior * room > 1:
            room = int(1 / min_posterior) + 1
        likelihood = 0.0

        def write(block: Array, *out: Array) -> int:
            nonlocal likelihood
            pairs, block_likelihood = _gmm.posteriors(
                block, self._centre, self._panels, len(self.priors), min_posterior, room, *out
            )
            likelihood += block_likelihood
            return pairs

        codes = Codes.written(points, room, write)
        require(math.isfinite(likelihood), "the points or the mixture hold NaN or infinity")
        return codes, likelihood


@dataclass(frozen=True)
class Posteriors:
    """Codes points by their posteriors, dropping those below `min_posterior`."""

    min_posterior: float

    def __post_init__(self) -> None:
        require(0 <= self.min_posterior <= 1, "min_posterior must be from 0 to 1")

    def encode(self, mixture: Mixture, points: FloatArray) -> Codes:
        return mixture.expect(points, self.min_posterior)[0]

    def workload(self, words: int, dimensions: int) -> Workload:
        # A fit to SIFT on photographs: 3 pairs above 0.01, and 10 above 0.0001.
        pairs = min(words, 1.1 * max(self.min_posterior, 1e-30) ** -0.24)
        return Workload(pairs, 4 * words * dimensions)

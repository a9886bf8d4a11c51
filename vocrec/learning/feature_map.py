"""Explicit maps whose dot product is close to an additive kernel (Vedaldi and Zisserman 2012).

Such a kernel is k(a, b) = √(ab)·K(log a − log b). Sampling the spectrum κ of K at intervals L
turns each value x, with a = x², into 2·order + 1:

    x·√(L κ(0)),   and for j = 1 … order:   x·√(2L κ(jL))·(cos, sin)(jL log a)
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.errors import require

#: For each kernel of vocrec.learning.kernels, K and κ.
_SIGNATURES: dict[str, tuple[Callable[[FloatArray], FloatArray], ...]] = {
    "chi2": (lambda t: 1 / np.cosh(t / 2), lambda w: 1 / np.cosh(np.pi * w)),
    "intersection": (lambda t: np.exp(-abs(t) / 2), lambda w: 2 / (np.pi * (1 + 4 * w**2))),
}
MOST_ORDER = 16


@dataclass(frozen=True)
class AdditiveMap:
    kernel: str
    order: int

    def __post_init__(self) -> None:
        require(1 <= self.order <= MOST_ORDER, f"map_order must be from 1 to {MOST_ORDER}, or null")

    @property
    def growth(self) -> int:
        return 2 * self.order + 1

    @cached_property
    def interval(self) -> float:
        """The L with the least squared error in k(1, b), over log b."""
        signature, _ = _SIGNATURES[self.kernel]
        t, candidates = np.linspace(0, 20, 401), np.linspace(0.1, 1.5, 141)

        def error(interval: float) -> float:
            frequencies, weights = self._spectrum(interval)
            return np.exp(-t) @ (np.cos(np.outer(t, frequencies)) @ weights - signature(t)) ** 2

        return float(min(candidates, key=error))

    def _spectrum(self, interval: float) -> tuple[FloatArray, FloatArray]:
        frequencies = interval * np.arange(self.order + 1)
        weights = interval * _SIGNATURES[self.kernel][1](frequencies)
        return frequencies, weights * np.where(frequencies > 0, 2, 1)

    def __call__(self, vectors: FloatArray) -> FloatArray:
        """(samples, dimensions · growth), with the values that come of one side by side."""
        frequencies, weights = self._spectrum(self.interval)
        first, *amplitudes = np.sqrt(weights).tolist()
        logarithms = 2 * np.log(np.maximum(abs(vectors), 1e-20))
        mapped = np.empty((*vectors.shape, self.growth), np.float32)
        mapped[..., 0] = first * vectors
        for j, amplitude in enumerate(amplitudes, 1):
            scaled, angles = amplitude * vectors, float(frequencies[j]) * logarithms
            mapped[..., 2 * j - 1] = scaled * np.cos(angles)
            mapped[..., 2 * j] = scaled * np.sin(angles)
        return mapped.reshape(len(vectors), vectors.shape[1] * self.growth)

"""Principal component analysis, which decorrelates descriptors for a diagonal GMM."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import Array, FloatArray, as_matrix, as_sample, spans
from vocrec.errors import require
from vocrec.simd import aligned_empty, load_kernel, pack_affine, padded
from vocrec.simd.halves import widen

if TYPE_CHECKING:
    from vocrec.features import _pca
else:
    _pca = load_kernel("vocrec.features._pca")

BLOCK = 8192


@dataclass(frozen=True)
class Projection:
    """x ↦ (x − mean)·basis"""

    mean: FloatArray  # (dimensions,)
    basis: FloatArray  # (dimensions, dim), by falling variance

    @cached_property
    def _panels(self) -> FloatArray:
        return pack_affine(self.basis, -self.mean.astype(np.float64) @ self.basis)

    def __call__(self, descriptors: Array) -> FloatArray:
        dimensions, dim = self.basis.shape
        if descriptors.dtype == np.float16 and descriptors.ndim == 2:
            descriptors = widen(descriptors, np.empty(descriptors.shape, np.float32))
        is_bytes = descriptors.dtype == np.uint8
        descriptors = as_matrix(descriptors, dimensions, np.uint8 if is_bytes else np.float32)
        projected = aligned_empty(len(descriptors) + _pca.SPARE_ROWS, padded(dim))
        _pca.project(descriptors, self._panels, projected)
        return np.ascontiguousarray(projected[: len(descriptors), :dim])


@dataclass(frozen=True)
class Pca:
    dim: int = 80

    def __post_init__(self) -> None:
        require(self.dim >= 1, "dim must be at least 1")

    def fit(self, descriptors: Array) -> Projection:
        sample = as_sample(descriptors, self.dim + 1, f"PCA to {self.dim} dimensions")
        dimensions = sample.shape[1]
        require(self.dim <= dimensions, f"PCA cannot keep {self.dim} of {dimensions} dimensions")
        mean = sample.mean(axis=0, dtype=np.float64)
        scatter = np.zeros((dimensions, dimensions))
        for block in spans(len(sample), BLOCK):
            centred = sample[block] - mean
            scatter += centred.T @ centred
        basis = np.linalg.eigh(scatter).eigenvectors[:, ::-1][:, : self.dim]
        # An eigenvector's sign is arbitrary; fix it, so that every LAPACK agrees.
        basis = basis * np.sign(basis[np.abs(basis).argmax(axis=0), np.arange(self.dim)])
        return Projection(mean.astype(np.float32), basis.astype(np.float32))

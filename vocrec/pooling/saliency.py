"""SUN: saliency using natural statistics (Zhang et al. 2008; Chen 2013, section 4.4.2).

ICA turns a colour patch, less its mean, into nearly independent responses f. Each has a generalised
Gaussian density with the scale σ and the shape θ, so that up to a constant

    −log P(F) = Σ |f / σ|^θ
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vocrec.arrays import ByteArray, FloatArray
from vocrec.errors import require
from vocrec.features.pca import Pca, Projection

LARGEST_PATCH = 31
#: Directions in which patches vary less than this, in grey levels, hold only rounding.
LEAST_DEVIATION = 0.25
#: The shapes that a response may have: from very sparse to beyond the normal, which is 2.
SHAPES = np.geomspace(0.2, 4, 400)


@dataclass(frozen=True)
class SaliencyModel:
    filters: Projection  # from a patch to f / σ
    shapes: FloatArray  # (filters,)

    def __call__(self, patches: ByteArray) -> FloatArray:
        """−log P of each patch, less that of the likeliest there could be."""
        terms = self.filters(patches)
        np.abs(terms, out=terms)
        terms += 1e-30
        # NumPy's logarithm and exponential are vectorised on more processors than its power is.
        np.log(terms, out=terms)
        terms *= self.shapes
        return np.exp(terms, out=terms) @ np.ones_like(self.shapes)


@dataclass(frozen=True)
class Sun:
    shrink: int = 4  # how many times smaller the image is made first
    patch: int = 11  # its side, in those pixels
    step: int = 2  # between the patches of a map
    filters: int = 64

    def __post_init__(self) -> None:
        require(self.shrink >= 1 and self.step >= 1, "shrink and step must be at least 1")
        require(1 <= self.patch <= LARGEST_PATCH, f"patch must be from 1 to {LARGEST_PATCH}")
        require(
            1 <= self.filters < self.dimensions,
            f"filters must be from 1 to {self.dimensions - 1}, for this size of patch",
        )

    @property
    def dimensions(self) -> int:
        return 3 * self.patch**2

    def patches(self, image: ByteArray) -> ByteArray:
        """(rows, columns, values), of a colour image that has been shrunk. It is mirrored about
        its edges, so that the patches cover it evenly."""
        margins = [(self.patch // 2, (self.patch - 1) // 2)] * 2
        rows = np.pad(image, [*margins, (0, 0)], "symmetric")
        windows = sliding_window_view(rows.reshape(len(rows), -1), (self.patch, 3 * self.patch))
        top, left = ((side - 1) % self.step // 2 for side in image.shape[:2])
        chosen = windows[top :: self.step, 3 * left :: 3 * self.step]
        return chosen.reshape(*chosen.shape[:2], self.dimensions)

    def map(self, model: SaliencyModel, image: ByteArray) -> FloatArray:
        """(rows, columns), of a colour image that has been shrunk."""
        patches = self.patches(image)
        return model(patches.reshape(-1, self.dimensions)).reshape(patches.shape[:2])

    def fit(self, patches: ByteArray, seed: int = 0) -> SaliencyModel:
        """From (patches, values). If they vary in fewer ways, there are fewer filters."""
        from sklearn.decomposition import fastica  # slower to import than a prediction is to make
        from sklearn.exceptions import ConvergenceWarning

        require(
            len(patches) > self.filters,
            f"{self.filters} filters need more than the {len(patches)} patches of these images. "
            "Lower side.filters or side.shrink.",
        )
        pca = Pca(self.filters).fit(patches - patches.mean(axis=1, keepdims=True, dtype=np.float32))
        # Filters that sum to 0 are blind to a patch's mean, which so need not be taken off.
        basis = pca.basis - pca.basis.mean(axis=0)
        components = Projection(pca.mean, basis)(patches)
        deviations = components.std(axis=0)
        kept = deviations > LEAST_DEVIATION
        if not kept.any():
            return SaliencyModel(Projection(pca.mean, 0 * basis[:, :1]), np.ones(1, np.float32))
        white = components[:, kept] / deviations[kept]
        with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
            # Directions that are nearly normal never settle, and any rotation of them will do.
            _, rotation, responses = fastica(white, whiten=False, max_iter=100, random_state=seed)
        scales, shapes = generalised_gaussians(responses)
        filters = (basis[:, kept] / deviations[kept]) @ rotation.T / scales
        return SaliencyModel(Projection(pca.mean, filters.astype(np.float32)), shapes)


def generalised_gaussians(responses: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The σ and θ of each column, from its mean magnitude and its mean square."""
    from scipy.special import gamma

    magnitudes = abs(responses).mean(axis=0, dtype=np.float64)
    squares = np.square(responses).mean(axis=0, dtype=np.float64)
    ratios = gamma(2 / SHAPES) ** 2 / (gamma(1 / SHAPES) * gamma(3 / SHAPES))
    shapes = np.interp(magnitudes**2 / squares, ratios, SHAPES)
    return magnitudes * gamma(1 / shapes) / gamma(2 / shapes), shapes.astype(np.float32)

"""How usual a box's width and height are for a class. A window's vector tells neither."""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.detection.corpus import Truth
from vocrec.evaluation.boxes import sides

#: Added to each variance, and to that of a class with n objects, RARITY / n.
LEAST_VARIANCE, RARITY = 0.03, 1.0


@dataclass(frozen=True)
class Sizes:
    """For each class, a Gaussian on the logarithms of width and height."""

    means: FloatArray  # (classes, 2)
    whitening: FloatArray  # (classes, 2, 2)

    @classmethod
    def fit(cls, truth: Truth) -> Sizes:
        objects = map(truth.of_class, range(truth.unboxed.shape[1]))
        # A class with no object of its own takes the sizes of all.
        logs = [np.log(sides(o.boxes if len(o.boxes) else truth.objects.boxes)) for o in objects]
        covariances = [
            np.cov(each.T, ddof=0) + (LEAST_VARIANCE + RARITY / len(each)) * np.eye(2)
            for each in logs
        ]
        means = np.array([each.mean(axis=0) for each in logs])
        return cls(means, np.linalg.cholesky(np.linalg.inv(covariances)))

    def __call__(self, boxes: FloatArray) -> FloatArray:
        """(classes, n): the log-density, less its peak, of boxes (n, 4) or (classes, n, 4)."""
        whitened = (np.log(sides(boxes)) - self.means[:, None]) @ self.whitening
        return -0.5 * (whitened[..., 0] ** 2 + whitened[..., 1] ** 2)

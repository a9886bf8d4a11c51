"""The convex step of one class: an SVM on a cache of the windows and labels that have been met.

A positive image has one constraint, w·ψ ≥ 1 for its latent values. A negative has w·ψ ≤ −1 for each
of the best that a search has found. The cache keeps only the latent values, and vectors are made
again for each solution, so memory hardly grows with the number of classes.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray, Records
from vocrec.learning.constraints import ScaledRows
from vocrec.regions.inference import Choices
from vocrec.regions.joint import Joint
from vocrec.regions.tiles import Gallery

#: The duality gap that is left, as a share of the regulariser.
TOLERANCE = 0.05
#: A negative's constraint is kept if it is met with no more than this to spare.
SLACK = 0.05


@dataclass(frozen=True)
class Cache(Records):
    images: IntArray
    windows: IntArray
    labels: IntArray
    shares: FloatArray  # of its image's cost, in the last solution

    @classmethod
    def of(cls, images: IntArray, windows: IntArray, labels: IntArray) -> Cache:
        """The labels may be the same for all."""
        labels = np.broadcast_to(labels, (len(images), labels.shape[-1])).copy()
        return cls(images, windows.astype(np.int32), labels, np.zeros(len(images), np.float32))


class Convex:
    def __init__(
        self, joint: Joint, gallery: Gallery, signs: IntArray, c: float, cache: Cache
    ) -> None:
        """`signs` has 1, −1 or 0 for each image."""
        self._joint, self._gallery, self._signs, self._c = joint, gallery, signs, c
        self.cache = cache

    def relabel(self, windows: IntArray, labels: IntArray) -> None:
        """Gives the positives these latent values, of which there are some for every image."""
        cache = self.cache
        is_positive = self._signs[cache.images, None] > 0
        self.cache = replace(
            cache,
            windows=np.where(is_positive, windows[cache.images], cache.windows),
            labels=np.where(is_positive, labels[cache.images], cache.labels),
        )

    def mine(self, images: IntArray, best: Choices) -> None:
        """Adds the `best` of any negatives among `images` that come near the margin."""
        hard = (self._signs[images] < 0) & (best.scores > -1 - SLACK)
        found = Cache.of(images[hard], best.windows[hard], best.labels[hard])
        both = Cache.concatenated([self.cache, found])
        keys = np.column_stack([both.images, both.windows, both.labels]).astype(np.int32)
        rows = keys.view(np.dtype((np.void, keys.strides[0]))).ravel()
        self.cache = both[np.unique(rows, return_index=True)[1]]

    def solve(self) -> FloatArray:
        """The weights. Constraints that no longer matter are dropped."""
        cache, everything = self.cache, np.ones(len(self.cache.images), bool)
        weights, shares, violations = self._solution(self._vectors(cache), everything)
        matters = (self._signs[cache.images] > 0) | (shares > 0) | (violations > -SLACK)
        self.cache = replace(cache, shares=shares)[matters]
        return weights

    def solve_without(self, folds: Iterable[BoolArray]) -> FloatArray:
        """(folds, length): the weights without each of these sets of images."""
        vectors, images = self._vectors(self.cache), self.cache.images
        return np.stack([self._solution(vectors, ~out[images])[0] for out in folds])

    def improve(self, images: IntArray, weights: FloatArray) -> None:
        """Brings the last solution's `weights`, in place, closer to what these images now ask."""
        places = np.flatnonzero(np.isin(self.cache.images, images))
        own = self.cache[places]
        shares = self._vectors(own).improve(own.images, own.shares, weights, self._c)
        self.cache.shares[places] = shares

    def _solution(
        self, vectors: ScaledRows, taken: BoolArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        return vectors.solve(self.cache.images, taken, self.cache.shares, self._c, TOLERANCE)

    def _vectors(self, cache: Cache) -> ScaledRows:
        vectors = self._joint.vectors(self._gallery, cache.images, cache.windows, cache.labels)
        vectors.scales[:-1] *= self._signs[cache.images, None]
        return vectors

"""`gmm=kmeans`: a vocabulary of k-means clusters."""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray, as_sample
from vocrec.coding.em import Em, cluster_mixture, floor_under
from vocrec.coding.gmm import Mixture
from vocrec.coding.interface import Clustering
from vocrec.coding.kmeans import PROBES, kmeans, search_operations
from vocrec.parallel import SERIAL, Tick, Workers, no_tick


@dataclass(frozen=True)
class Kmeans(Clustering):
    """`size` clusters, as Gaussians with their shares and variances, so any coding can use them."""

    iterations: int = 20

    def fit(
        self, points: FloatArray, *, seed: int = 0, workers: Workers = SERIAL, tick: Tick = no_tick
    ) -> Mixture:
        points = as_sample(points, self.size, f"k-means with {self.size:,} words")
        # For thousands of words, k-means++ would take longer than all the iterations.
        start = _distinct(points, self.size, seed)
        centres = kmeans(points, start, iterations=self.iterations, workers=workers, tick=tick)
        return cluster_mixture(points, centres, floor_under(points, Em.variance_floor), workers)

    def operations(self, dimensions: int) -> float:
        return search_operations(self.size, dimensions, PROBES)


def _distinct(points: FloatArray, count: int, seed: int) -> FloatArray:
    """Random points, repeated only if need be: a plain background would take most of the words."""
    order = np.random.default_rng(seed).permutation(len(points))
    _, first = np.unique(points[order].view(f"V{points[0].nbytes}"), return_index=True)
    return points[order[np.resize(np.sort(first), count)]]

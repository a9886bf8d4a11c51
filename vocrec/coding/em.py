"""Fits a Gaussian mixture by expectation-maximisation, from a k-means start."""

from dataclasses import dataclass, replace

import numpy as np

from vocrec.arrays import FloatArray, as_sample, spans
from vocrec.coding.gmm import Mixture
from vocrec.coding.interface import Clustering
from vocrec.coding.kmeans import hard_codes, kmeans, spread_seeds
from vocrec.coding.statistics import CellStatistics, cell_statistics
from vocrec.errors import require
from vocrec.parallel import SERIAL, Tick, Workers, no_tick

BLOCK = 4096
#: Posteriors below this are left out of the sums. The likelihood itself is exact.
MIN_POSTERIOR = 1e-4
#: A Gaussian with less than this share of an even split of the points is dead.
DEAD_SHARE = 0.01
KMEANS_POINTS_PER_WORD = 256


@dataclass(frozen=True)
class Em(Clustering):
    """`size` Gaussians. No variance falls below `variance_floor` times that of the data.

    Fitting stops after `iterations`, or when one gains less than `tolerance` nats a point.
    """

    tolerance: float = 1e-3
    variance_floor: float = 1e-3

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.tolerance >= 0, "tolerance must not be negative")
        require(0 < self.variance_floor < 1, "variance_floor must be above 0 and below 1")

    def fit(
        self, points: FloatArray, *, seed: int = 0, workers: Workers = SERIAL, tick: Tick = no_tick
    ) -> Mixture:
        points = as_sample(points, self.size, f"a GMM of size {self.size:,}")
        floor = floor_under(points, self.variance_floor)
        order = np.random.default_rng(seed).permutation(len(points))
        some = points[order[: KMEANS_POINTS_PER_WORD * self.size]]
        centres = kmeans(some, spread_seeds(some, self.size, seed), workers=workers)
        start = cluster_mixture(points, centres, floor, workers)
        return self._refine(start, points, floor, workers, tick)

    def operations(self, dimensions: int) -> float:
        return 4 * self.size * dimensions

    def _refine(
        self, mixture: Mixture, points: FloatArray, floor: FloatArray, workers: Workers, tick: Tick
    ) -> Mixture:
        previous = -np.inf
        for _ in range(self.iterations):
            mixture, likelihood = em_step(mixture, points, floor, workers)
            tick()
            if abs(likelihood - previous) < self.tolerance:
                break
            previous = likelihood
        return mixture


def weighted_mixture(
    points: FloatArray, weights: FloatArray, size: int, floor: float, iterations: int, seed: int
) -> Mixture:
    """As `Em` fits one, but each point counts by its weight (Chen 2013, Eq. 5.16)."""
    least = floor_under(points, floor)
    mixture = cluster_mixture(points, spread_seeds(points, size, seed), least)
    for _ in range(iterations):
        mixture, _ = em_step(mixture, points, least, weights=weights)
    return mixture


def floor_under(points: FloatArray, share: float) -> FloatArray:
    """The least variance that a Gaussian may have in each dimension."""
    variances = points.var(axis=0, dtype=np.float64)
    require(variances.any(), "a vocabulary cannot be fitted to descriptors that are all the same")
    # A dimension may be constant, and then needs a floor of its own.
    return share * np.maximum(variances, 1e-6 * variances.max())


def cluster_mixture(
    points: FloatArray, centres: FloatArray, floor: FloatArray, workers: Workers = SERIAL
) -> Mixture:
    """A Gaussian for the points that are nearest to each centre."""
    mixture = Mixture.at(centres)
    stats = cell_statistics(mixture, points, hard_codes(points, centres, workers))
    return _maximise(mixture, stats.counts[0], stats.first[0], stats.second[0], floor)


def em_step(
    mixture: Mixture,
    points: FloatArray,
    floor: FloatArray,
    workers: Workers = SERIAL,
    weights: FloatArray | None = None,
) -> tuple[Mixture, float]:
    """The next mixture, and the mean log-likelihood, unweighted, under the given one."""

    def summarise(block: slice) -> tuple[CellStatistics, float]:
        codes, likelihood = mixture.expect(points[block], MIN_POSTERIOR)
        if weights is not None:
            each = weights[block].astype(np.float32).repeat(codes.counts)
            codes = replace(codes, weights=codes.weights * each)
        return cell_statistics(mixture, points[block], codes), likelihood

    counts, likelihood = np.zeros(len(mixture.priors)), 0.0
    first, second = np.zeros((2, *mixture.means.shape))
    for stats, block_likelihood in workers.map(summarise, spans(len(points), BLOCK)):
        counts += stats.counts[0]
        first += stats.first[0]
        second += stats.second[0]
        likelihood += block_likelihood
    return _maximise(mixture, counts, first, second, floor), likelihood / len(points)


def _maximise(
    mixture: Mixture, counts: FloatArray, first: FloatArray, second: FloatArray, floor: FloatArray
) -> Mixture:
    counts = counts.astype(np.float64)
    mass = np.maximum(counts, 1e-12)[:, None]
    shift = first / mass
    means = mixture.means + shift * np.sqrt(mixture.variances)
    variances = np.maximum(mixture.variances * (1 + second / mass - shift**2), floor)
    _revive(counts, means, variances)
    parameters = (counts / counts.sum(), means, variances)
    return Mixture(*(values.astype(np.float32) for values in parameters))


def _revive(counts: FloatArray, means: FloatArray, variances: FloatArray) -> None:
    """Replaces each dead Gaussian, in place, with half of the heaviest, cut on its widest axis."""
    for dead in np.flatnonzero(counts < DEAD_SHARE * counts.mean()):
        donor = counts.argmax()
        axis = variances[donor].argmax()
        counts[dead] = counts[donor] = (counts[dead] + counts[donor]) / 2
        means[dead], variances[dead] = means[donor], variances[donor]
        means[[dead, donor], axis] += np.sqrt(variances[donor, axis]) * np.array([-0.5, 0.5])

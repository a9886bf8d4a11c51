"""Fits a Gaussian mixture by expectation-maximisation, from a k-means start."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray, as_sample, spans
from vocrec.coding.codes import MOST_WORDS, Codes
from vocrec.coding.gmm import Mixture
from vocrec.coding.kmeans import hard_codes, kmeans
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
class Em:
    """`size` Gaussians. No variance falls below `variance_floor` times that of the data.

    Fitting stops after `iterations`, or when one gains less than `tolerance` nats a point.
    """

    size: int = 256
    iterations: int = 30
    tolerance: float = 1e-3
    variance_floor: float = 1e-3

    def __post_init__(self) -> None:
        require(1 <= self.size <= MOST_WORDS, f"size must be from 1 to {MOST_WORDS:,}")
        require(self.iterations >= 0, "iterations must not be negative")
        require(self.tolerance >= 0, "tolerance must not be negative")
        require(0 < self.variance_floor < 1, "variance_floor must be above 0 and below 1")

    def fit(
        self, points: FloatArray, *, seed: int = 0, workers: Workers = SERIAL, tick: Tick = no_tick
    ) -> Mixture:
        points = as_sample(points, self.size, f"a GMM of size {self.size:,}")
        variances = points.var(axis=0, dtype=np.float64)
        require(variances.any(), "a GMM cannot be fitted to descriptors that are all the same")
        # A dimension may be constant, and then needs a floor of its own.
        floor = self.variance_floor * np.maximum(variances, 1e-6 * variances.max())
        start = self._start(points, floor, seed, workers)
        return self._refine(start, points, floor, workers, tick)

    def _start(self, points: FloatArray, floor: FloatArray, seed: int, workers: Workers) -> Mixture:
        subset = np.random.default_rng(seed).permutation(len(points))
        subset = subset[: KMEANS_POINTS_PER_WORD * self.size]
        centres = kmeans(points[subset], self.size, seed=seed, workers=workers)
        return _update(
            Mixture.at(centres),
            lambda block: (hard_codes(block, centres), 0.0),
            points,
            floor,
            workers,
        )[0]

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


def em_step(
    mixture: Mixture, points: FloatArray, floor: FloatArray, workers: Workers = SERIAL
) -> tuple[Mixture, float]:
    """The next mixture, and the mean log-likelihood under the given one."""
    return _update(
        mixture, lambda block: mixture.expect(block, MIN_POSTERIOR), points, floor, workers
    )


def _update(
    mixture: Mixture,
    expect: Callable[[FloatArray], tuple[Codes, float]],
    points: FloatArray,
    floor: FloatArray,
    workers: Workers,
) -> tuple[Mixture, float]:
    def summarise(block: slice) -> tuple[CellStatistics, float]:
        codes, likelihood = expect(points[block])
        return cell_statistics(mixture, points[block], codes), likelihood

    counts, likelihood = np.zeros(len(mixture.priors)), 0.0
    first, second = np.zeros((2, *mixture.means.shape))
    for stats, block_likelihood in workers.map(summarise, spans(len(points), BLOCK)):
        counts += stats.counts[0]
        first += stats.first[0]
        second += stats.second[0]
        likelihood += block_likelihood

    mass = np.maximum(counts, 1e-12)[:, None]
    shift = first / mass
    means = mixture.means + shift * np.sqrt(mixture.variances)
    variances = np.maximum(mixture.variances * (1 + second / mass - shift**2), floor)
    _revive(counts, means, variances)
    parameters = (counts / counts.sum(), means, variances)
    return Mixture(*(values.astype(np.float32) for values in parameters)), likelihood / len(points)


def _revive(counts: FloatArray, means: FloatArray, variances: FloatArray) -> None:
    """Replaces each dead Gaussian, in place, with half of the heaviest, cut on its widest axis."""
    for dead in np.flatnonzero(counts < DEAD_SHARE * counts.mean()):
        donor = counts.argmax()
        axis = variances[donor].argmax()
        counts[dead] = counts[donor] = (counts[dead] + counts[donor]) / 2
        means[dead], variances[dead] = means[donor], variances[donor]
        means[[dead, donor], axis] += np.sqrt(variances[donor, axis]) * np.array([-0.5, 0.5])

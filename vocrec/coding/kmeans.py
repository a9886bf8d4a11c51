"""k-means by Lloyd's iterations, and the search among words that they make fast."""

import numpy as np

from vocrec.arrays import FloatArray, spans
from vocrec.coding.codes import Codes
from vocrec.coding.gmm import Mixture
from vocrec.coding.search import WordSearch
from vocrec.coding.statistics import cell_statistics
from vocrec.parallel import SERIAL, Tick, Workers, built_once, no_tick

BLOCK = 12_288
SEEDING_POINTS_PER_WORD = 16
SEEDING_TRIALS = 4
#: Up to this many words, comparing a point with all of them is as fast as choosing some.
FEW_WORDS = 512
WORDS_PER_GROUP = 32
#: Lloyd's iterations probe this many groups, which finds about 98% of the nearest centres.
PROBES = 12


def kmeans(
    points: FloatArray,
    centres: FloatArray,
    *,
    iterations: int = 10,
    workers: Workers = SERIAL,
    tick: Tick = no_tick,
) -> FloatArray:
    """The centres, improved. One that attracts no point stays where it is."""
    for _ in range(iterations):
        stats = cell_statistics(Mixture.at(centres), points, hard_codes(points, centres, workers))
        centres = centres + stats.first[0] / np.maximum(stats.counts[0], 1)[:, None]
        tick()
    return centres


def hard_codes(points: FloatArray, centres: FloatArray, workers: Workers = SERIAL) -> Codes:
    """Each point's nearest centre, with weight 1."""
    search = word_search(centres)
    found = workers.map(lambda block: search(points[block], 1, PROBES), spans(len(points), BLOCK))
    return Codes.of(np.concatenate(list(found)))


def word_search(words: FloatArray) -> WordSearch:
    """With the words grouped by k-means of their own, if they are many."""
    if len(words) <= FEW_WORDS:
        return WordSearch(words)
    centres = kmeans(words, words[::WORDS_PER_GROUP], iterations=6)
    return WordSearch(words, hard_codes(words, centres).words)


def search_operations(words: int, dimensions: int, probes: int | None) -> float:
    """For one point. The groups that points go to are about twice the usual size."""
    if not probes or words <= FEW_WORDS:
        return 2 * dimensions * words
    return 2 * dimensions * min(words, 2.5 * WORDS_PER_GROUP * probes)


@built_once
def search_among(mixture: Mixture) -> WordSearch:
    """Of a vocabulary's means. It is built once, and serves every image."""
    return word_search(mixture.means)


def spread_seeds(points: FloatArray, size: int, seed: int) -> FloatArray:
    """Greedy k-means++: of a few points drawn by squared distance, the one that helps most."""
    rng = np.random.default_rng(seed)
    pool_size = min(len(points), SEEDING_POINTS_PER_WORD * size)
    pool = points[rng.choice(len(points), pool_size, replace=False)]
    centred = pool - pool.mean(axis=0)
    norms = (centred**2).sum(axis=1)
    chosen = [0]
    errors = ((centred - centred[0]) ** 2).sum(axis=1)
    while len(chosen) < size:
        mass = np.cumsum(errors, dtype=np.float64)
        candidates = np.searchsorted(mass, rng.random(SEEDING_TRIALS) * mass[-1])
        distances = norms[candidates, None] + norms - 2 * centred[candidates] @ centred.T
        outcomes = np.minimum(errors, distances.clip(0))
        best = outcomes.sum(axis=1).argmin()
        chosen.append(int(candidates[best]))
        errors = outcomes[best]
    return pool[chosen]

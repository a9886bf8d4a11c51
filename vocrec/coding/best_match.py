"""How well each word is matched by the image's point that is most like it, beyond the thesis.

    s_k = max_i cos(z_i, b_k)        z and b are points and words, centred and whitened

A sum over points says little of an object that has few of them, and a maximum does not count them.
The point that matches a word best is coded with s_k to a power, and a cell has its points' codes.
"""

from dataclasses import dataclass

import numpy as np

from vocrec.arrays import FloatArray, as_matrix, inverse_root, spans
from vocrec.coding.codes import MOST_WORDS, Codes, Workload
from vocrec.coding.gmm import Mixture
from vocrec.coding.weights import WeightCoding, combined
from vocrec.errors import require
from vocrec.parallel import built_for_each
from vocrec.pooling.partition import Partition

#: Of the similarities that are held at once.
BLOCK_VALUES = 2**21


@dataclass(frozen=True)
class BestMatch(WeightCoding):
    power: float = 2.0
    words: int | None = None  # of a k-means vocabulary of its own, in place of the pipeline's

    def __post_init__(self) -> None:
        require(0 < self.power <= 20, "power must be above 0 and at most 20")
        require(
            self.words is None or 1 <= self.words <= MOST_WORDS,
            f"words must be from 1 to {MOST_WORDS:,}",
        )

    def encode(self, mixture: Mixture, points: FloatArray) -> Codes:
        centre, scales, words = _whitened(mixture)
        points = as_matrix(points, len(centre))
        require(np.isfinite(points).all(), "the points hold NaN or infinity")
        best, owners = np.zeros(len(words), np.float32), np.zeros(len(words), np.intp)
        for block in spans(len(points), BLOCK_VALUES // len(words)):
            cosines = words @ _unit((points[block] - centre) * scales).T
            nearest = cosines.argmax(axis=1)
            highest = cosines[np.arange(len(words)), nearest]
            is_better = highest > best
            best[is_better], owners[is_better] = (
                highest[is_better],
                block.start + nearest[is_better],
            )
        order = np.argsort(owners, kind="stable")
        matched = order[best[order] > 0]
        counts = np.bincount(owners[matched], minlength=len(points)).astype(np.uint16)
        return Codes(counts, matched.astype(np.uint16), best[matched] ** self.power)

    def workload(self, words: int, dimensions: int) -> Workload:
        return Workload(min(words / 500, 4), 2 * words * dimensions)

    def pool(self, codes: Codes, words: int, partition: Partition) -> FloatArray:
        return combined(np.maximum, codes, words, partition)


@built_for_each
def _whitened(mixture: Mixture) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The mixture's mean, the inverse of its spread, and the direction of each word."""
    centre = mixture.priors @ mixture.means
    offsets = mixture.means - centre
    scales = inverse_root(mixture.priors @ (mixture.variances + offsets**2))
    return centre, scales, _unit(offsets * scales)


def _unit(rows: FloatArray) -> FloatArray:
    return rows * inverse_root(np.vecdot(rows, rows))[:, None]

"""The sums from which EM and every GMM coding are computed.

With γ a point's weight for a word and z = (x − μ)/σ, they are Σγ, Σγz and Σγ(z² − 1), for each
cell and word. They add across cells, so each point is accumulated once, in its atom.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import FloatArray, as_matrix
from vocrec.coding.codes import Codes
from vocrec.coding.gmm import Mixture
from vocrec.errors import require
from vocrec.pooling.partition import Partition
from vocrec.simd import aligned_zeros, load_kernel, padded

if TYPE_CHECKING:
    from vocrec.coding import _statistics
else:
    _statistics = load_kernel("vocrec.coding._statistics")


@dataclass(frozen=True)
class CellStatistics:
    counts: FloatArray  # (cells, words): Σγ
    first: FloatArray  # (cells, words, dimensions): Σγz
    second: FloatArray  # (cells, words, dimensions): Σγ(z² − 1)

    @property
    def points(self) -> FloatArray:
        """(cells, 1): how many each has, or 1 for an empty one, whose sums are all 0."""
        return np.maximum(self.counts.sum(axis=1, keepdims=True), 1)


def cell_statistics(
    mixture: Mixture, points: FloatArray, codes: Codes, partition: Partition | None = None
) -> CellStatistics:
    """Without a partition, all points are in one cell."""
    words, dimensions = mixture.means.shape
    points = as_matrix(points, dimensions)
    partition = partition or Partition.whole(len(points))
    codes.check(len(points), words)
    require(len(points) == len(partition.atoms), "the partition must be that of these points")
    means = mixture.padded_means
    cells, atoms = partition.cells.shape
    counts = np.zeros((atoms, words))
    sums = aligned_zeros(atoms, words, 2, padded(dimensions))
    _statistics.accumulate(
        points, codes.counts, codes.words, codes.weights, partition.atoms, means, counts, sums
    )

    membership = partition.cells.astype(np.float32)
    cell_counts = (membership @ counts).astype(np.float32)
    sums = np.dot(membership, sums.reshape(atoms, -1)).reshape(cells, *sums.shape[1:])
    precisions = (1 / mixture.variances).astype(np.float32)
    first = sums[:, :, 0, :dimensions] * np.sqrt(precisions)
    second = sums[:, :, 1, :dimensions] * precisions
    second -= cell_counts[..., None]
    return CellStatistics(cell_counts, first, second)

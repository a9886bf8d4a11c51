"""Dense local binary patterns (Ojala et al. 2002; Chen 2013, sections 4.5.2 and 5.4.1).

A pixel's pattern says which of 8 neighbours are at least as bright. They go clockwise from the
top left of a square whose radius is a quarter of the bin size. The 58 uniform patterns, which
change at most twice around the square, have a bin each, and all others share one. A patch has
2×2 cells, and each gives 255·√(the share of its pixels in each bin).
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from vocrec.arrays import Array, ByteArray
from vocrec.features.cells import CellFeature, Cells
from vocrec.simd import load_kernel

if TYPE_CHECKING:
    from vocrec.features import _lbp
else:
    _lbp = load_kernel("vocrec.features._lbp")


def _bins() -> ByteArray:
    patterns = np.arange(256, dtype=np.uint8)
    is_uniform = np.bitwise_count(patterns ^ (patterns << 1 | patterns >> 7)) <= 2
    return np.where(is_uniform, is_uniform.cumsum() - 1, 58).astype(np.uint8)


BINS = _bins()


@dataclass(frozen=True)
class DenseLbp(CellFeature):
    side: ClassVar[int] = 2
    length: ClassVar[int] = 2 * 2 * 59

    def _cells(self, pixels: Array, size: int) -> Cells:
        return _lbp.Patterns(pixels, max(1, (size + 2) // 4), BINS)

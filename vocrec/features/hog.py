"""Dense HOG (Chen 2013, sections 4.5.2 and 5.4.1), in the form of Felzenszwalb et al. (2010).

A patch has 2×2 cells. A pixel's gradient magnitude is split between the nearest two of 18
orientations, and summed over its cell. Opposite orientations add up to 9 without sign. The cell
is divided by the length of those in each of the four blocks of 2×2 cells that hold it, and
clipped at 0.2. Its 31 values are half the sum of the four results, for the 18 and the 9, and for
each block the sum over the 18, divided by √18. They are bytes, min(255, round(512·v)).
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from vocrec.arrays import Array
from vocrec.features.cells import CellFeature, Cells
from vocrec.simd import load_kernel

if TYPE_CHECKING:
    from vocrec.features import _hog
else:
    _hog = load_kernel("vocrec.features._hog")


@dataclass(frozen=True)
class DenseHog(CellFeature):
    side: ClassVar[int] = 2
    length: ClassVar[int] = 2 * 2 * 31

    def _prepare(self, image: Array) -> Cells:
        return _hog.Gradients(super()._prepare(image))

    def _cells(self, pixels: Cells, size: int) -> Cells:
        return pixels  # which keeps what the scales share

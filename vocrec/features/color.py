"""Colour moments (Perronnin et al. 2010; Chen 2013, section 4.5.2).

A patch has 4×4 cells. Each gives the means of R, G and B, and then twice their standard
deviations, so that both fill a byte.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from vocrec.arrays import Array
from vocrec.features.cells import CellFeature, Cells
from vocrec.simd import load_kernel

if TYPE_CHECKING:
    from vocrec.features import _color
else:
    _color = load_kernel("vocrec.features._color")


@dataclass(frozen=True)
class ColorMoments(CellFeature):
    mode: ClassVar[str] = "RGB"
    side: ClassVar[int] = 4
    length: ClassVar[int] = 4 * 4 * 6

    def _cells(self, pixels: Array, size: int) -> Cells:
        return _color.Moments(pixels)

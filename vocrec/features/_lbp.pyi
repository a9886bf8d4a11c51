from vocrec.arrays import ByteArray
from vocrec.features.cells import Cells

def Patterns(image: ByteArray, radius: int, bins: ByteArray) -> Cells: ...

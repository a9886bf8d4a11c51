from vocrec.arrays import ByteArray
from vocrec.features.cells import Cells

def Moments(image: ByteArray) -> Cells: ...

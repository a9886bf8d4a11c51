from vocrec.arrays import ByteArray
from vocrec.features.cells import Cells

def Gradients(image: ByteArray) -> Cells: ...

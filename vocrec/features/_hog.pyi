from vocrec.arrays import FloatArray
from vocrec.features.cells import Cells

def Gradients(image: FloatArray) -> Cells: ...

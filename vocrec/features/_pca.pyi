from vocrec.arrays import Array, FloatArray

SPARE_ROWS: int

def project(descriptors: Array, panels: FloatArray, projected: FloatArray) -> None: ...

from vocrec.arrays import ByteArray, FloatArray

def describe(
    grey: FloatArray,
    width: int,
    gaussian: FloatArray,
    window: FloatArray,
    *,
    size: int,
    step: int,
    pitch: int,
    offset: int,
    columns: int,
    rows: int,
    min_mass: float,
    root: bool,
    positions: FloatArray,
    descriptors: ByteArray,
) -> int: ...

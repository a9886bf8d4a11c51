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
    min_mass: float,
    root: bool,
    kept: ByteArray,
    positions: FloatArray,
    descriptors: ByteArray,
) -> int: ...

from vocrec.arrays import FloatArray, IntArray

def nearest(
    points: FloatArray,
    origin: FloatArray,
    group_panels: FloatArray,
    word_panels: FloatArray,
    bounds: IntArray,
    probes: int,
    columns: IntArray,
) -> None: ...

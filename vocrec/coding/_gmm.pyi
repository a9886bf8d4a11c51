from vocrec.arrays import FloatArray, IntArray

def posteriors(
    points: FloatArray,
    centre: FloatArray,
    panels: FloatArray,
    size: int,
    min_posterior: float,
    room: int,
    counts: IntArray,
    words: IntArray,
    weights: FloatArray,
) -> tuple[int, float]: ...

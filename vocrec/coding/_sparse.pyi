from vocrec.arrays import FloatArray, IntArray

MOST_ATOMS: int

def lasso(
    points: FloatArray,
    panels: FloatArray,
    gram: FloatArray,
    penalty: float,
    tolerance: float,
    counts: IntArray,
    words: IntArray,
    weights: FloatArray,
) -> int: ...

from vocrec.arrays import FloatArray, IntArray

def accumulate(
    points: FloatArray,
    pair_counts: IntArray,
    words: IntArray,
    weights: FloatArray,
    atoms: IntArray,
    means: FloatArray,
    counts: FloatArray,
    sums: FloatArray,
) -> None: ...

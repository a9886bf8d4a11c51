from vocrec.arrays import FloatArray, IntArray

def sweep(
    rows: IntArray,
    scales: FloatArray,
    squares: FloatArray,
    targets: FloatArray,
    lower: FloatArray,
    upper: FloatArray,
    ridge: float,
    order: IntArray,
    coefficients: FloatArray,
    weights: FloatArray,
    scores: FloatArray,
) -> float: ...

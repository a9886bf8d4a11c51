from vocrec.arrays import FloatArray, IntArray

def solve(
    gram: FloatArray,
    labels: IntArray,
    costs: FloatArray,
    tolerance: float,
    most_epochs: int,
    coefficients: FloatArray,
    scores: FloatArray,
) -> bool: ...

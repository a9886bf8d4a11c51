from vocrec.arrays import FloatArray, IntArray

def transform(
    responses: FloatArray,
    levels: IntArray,
    costs: FloatArray,
    best: FloatArray,
    best_levels: IntArray,
) -> None: ...
def add(
    values: FloatArray,
    levels: IntArray,
    targets: IntArray,
    scores: FloatArray,
    score_levels: IntArray,
) -> None: ...

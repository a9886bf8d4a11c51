from vocrec.arrays import FloatArray, IntArray

def collect(
    scores: FloatArray, levels: IntArray, first: int, losses: FloatArray, kept: IntArray
) -> None: ...

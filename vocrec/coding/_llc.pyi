from vocrec.arrays import FloatArray, IntArray

def reconstruct(
    points: FloatArray, words: FloatArray, neighbours: IntArray, ridge: float, weights: FloatArray
) -> None: ...

from vocrec.arrays import Array, ByteArray, FloatArray, IntArray

def gradients(planes: FloatArray, bins: IntArray, votes: FloatArray) -> None: ...
def patterns(grey: ByteArray, table: ByteArray, bins: IntArray) -> None: ...
def histograms(
    bins: IntArray,
    votes: FloatArray,
    height: int,
    width: int,
    cell: int,
    used: int,
    sums: FloatArray,
) -> None: ...
def normalise(sums: FloatArray, one: float, cells: Array) -> None: ...

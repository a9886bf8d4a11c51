from vocrec.arrays import Array, FloatArray, IntArray

class Dual:
    def __init__(
        self,
        rows: Array,
        margins: FloatArray,
        costs: FloatArray,
        shares: FloatArray,
        violations: FloatArray,
        variances: FloatArray,
        lower: FloatArray,
        free: FloatArray,
        weights: FloatArray,
    ) -> None: ...
    def start(self, members: IntArray) -> None: ...
    def sweep(
        self,
        members: IntArray,
        starts: IntArray,
        order: IntArray,
        gaps: FloatArray,
    ) -> None: ...

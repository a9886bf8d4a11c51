from vocrec.arrays import Array, FloatArray, IntArray

class Dual:
    def start(self, members: IntArray) -> None: ...
    def sweep(
        self,
        members: IntArray,
        starts: IntArray,
        order: IntArray,
        gaps: FloatArray,
    ) -> None: ...

class Bounded(Dual):
    def __init__(
        self, variances: FloatArray, lower: FloatArray, free: FloatArray, *rest: Array
    ) -> None: ...

class Scaled(Dual):
    def __init__(self, scales: FloatArray, *rest: Array) -> None: ...

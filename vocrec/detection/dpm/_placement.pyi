from vocrec.arrays import Array, FloatArray, IntArray

class Cells:
    def __init__(
        self,
        cells: Array,
        outside: Array,
        levels: IntArray,
        octave: int,
        shapes: IntArray,
        anchors: IntArray,
    ) -> None: ...
    def extract(
        self,
        windows: IntArray,
        moves: Array,
        twins: IntArray,
        rows: Array,
        root_start: int,
        part_start: int,
    ) -> None: ...
    def place(
        self,
        windows: IntArray,
        roots: FloatArray,
        parts: FloatArray,
        costs: FloatArray,
        moves: Array,
        scores: FloatArray,
    ) -> None: ...

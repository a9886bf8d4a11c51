from vocrec.arrays import FloatArray, IntArray
from vocrec.detection.scene import Pairs
from vocrec.detection.windows import Layout

def write_roots(pairs: Pairs, layout: Layout, squares: FloatArray, out: FloatArray) -> None: ...
def add_all_scores(
    pairs: Pairs, layout: Layout, squares: FloatArray, panels: FloatArray, scores: FloatArray
) -> None: ...
def add_own_scores(
    pairs: Pairs,
    layout: Layout,
    squares: FloatArray,
    weights: FloatArray,
    outputs: IntArray,
    scores: FloatArray,
) -> None: ...

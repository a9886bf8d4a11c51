from vocrec.arrays import FloatArray
from vocrec.detection.scene import Pairs

def add_scores(pairs: Pairs, panels: FloatArray, maps: FloatArray) -> None: ...

"""Windows that are worth a closer look, from the score maps of all classes.

The search for the largest sum gives some, at several offsets. It merges neighbouring objects, so
the rest come from sliding the shapes that the training objects have.
"""

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.detection.found import leaders
from vocrec.detection.scene import Scene
from vocrec.detection.search import shifted_windows
from vocrec.detection.sliding import Shapes
from vocrec.evaluation.boxes import sides

#: Offsets, in spreads from the calibrated one, and the windows that are searched for at each.
SHIFTS, SEARCHES = (-0.2, -0.1, 0.0, 0.1, 0.25, 0.5), 2
#: The share of the candidates that those may be.
SEARCHED_SHARE = 0.2


def candidates(scene: Scene, maps: FloatArray, shapes: Shapes, most: int) -> FloatArray:
    """Distinct boxes on the lattice: about `most`, and the scene's own proposals."""
    searched = _searched(scene, maps, int(SEARCHED_SHARE * most))
    slid = shapes.best(maps, most - len(searched))
    return distinct(scene, np.vstack([searched, slid, scene.lines(scene.proposals)]))


def distinct(scene: Scene, lines: IntArray) -> FloatArray:
    """The boxes that are not empty, once each, in an order that keeps the cache warm."""
    lines = lines[(sides(lines) > 0).all(axis=1)]
    limits = [max(scene.shape) + 1] * 4
    _, first = np.unique(np.ravel_multi_index(lines.T[[1, 3, 0, 2]], limits), return_index=True)
    return scene.boxes(lines[first])


def _searched(scene: Scene, maps: FloatArray, most: int) -> IntArray:
    lines, sums = shifted_windows(scene, maps, np.array(SHIFTS, np.float32), SEARCHES)
    lines, sums = lines.reshape(-1, 4), sums.ravel()
    return lines[leaders(sums / np.sqrt(sides(lines).prod(axis=1)), most)]

"""Score maps (Chen 2013, Eq. 6.7): for each tile, Σ w·φ(x) over the points of all features."""

from typing import TYPE_CHECKING

from vocrec.arrays import FloatArray
from vocrec.detection.filters import Filters, Form
from vocrec.detection.scene import Scene
from vocrec.simd import aligned_zeros, load_kernel, padded

if TYPE_CHECKING:
    from vocrec.detection import _pointwise
else:
    _pointwise = load_kernel("vocrec.detection._pointwise")


def score_maps(scene: Scene, filters: Filters) -> FloatArray:
    """(rows, columns, outputs), without the biases."""
    Form(1, scene.words, scene.lengths).check(filters)
    rows, columns = scene.shape
    maps = aligned_zeros(rows * columns, padded(len(filters)))
    for pairs, panels in zip(scene.pairs, filters.panels, strict=True):
        _pointwise.add_scores(pairs, panels[:, 0], maps)
    return maps.reshape(rows, columns, -1)[..., : len(filters)]

"""Each component's best windows, either way round, that no neighbour in their level beats."""

from typing import TYPE_CHECKING

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.detection.dpm.model import PartModel
from vocrec.detection.dpm.scanning import score_maps
from vocrec.detection.dpm.windows import Windows
from vocrec.features.pyramid import Pyramid
from vocrec.simd import load_kernel, padded

if TYPE_CHECKING:
    from vocrec.detection.dpm import _peaks
else:
    _peaks = load_kernel("vocrec.detection.dpm._peaks")


def peaks(
    model: PartModel, pyramid: Pyramid, most: int, floor: float = -np.inf
) -> tuple[Windows, FloatArray]:
    """Up to `most` a component that score above `floor`, by component and then best first."""
    losses = np.full((len(model), padded(most)), -floor, np.float32)
    kept = np.full((*losses.shape, 4), -1, np.int32)
    for maps in score_maps(model, pyramid):
        _peaks.collect(maps.scores, maps.levels, maps.first, losses, kept)
    order = np.argsort(losses, axis=1, kind="stable")[:, :most]
    components, turns = np.nonzero(np.take_along_axis(kept[..., 0], order, axis=1) >= 0)
    slots = components, order[components, turns]
    mirrored, levels = kept[slots][:, :2].T
    corners = kept[slots][:, 2:] - model.shapes[components] // 2
    return Windows(components, mirrored, levels, corners), -losses[slots]

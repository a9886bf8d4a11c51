"""A picture of a class's components: a row for each, with its root, its parts and their costs.

A cell shows a stroke along each edge direction that counts in favour. A part's costs are dark
where it moves freely, and white where the move costs WHITE_COST or more.
"""

import cv2
import numpy as np

from vocrec.arrays import ByteArray, FloatArray
from vocrec.detection.dpm.fourier import SIDE
from vocrec.detection.dpm.model import PartModel

#: Pixels in a part's cell, and between panels.
CELL, GAP = 16, 12
WHITE_COST = 0.4
PAPER, FRAME = 255, (255, 170, 0)


def picture(model: PartModel) -> ByteArray:
    """RGB."""
    rows = [np.hstack([_spaced(each) for each in _panels(model, k)]) for k in range(len(model))]
    width = max(row.shape[1] for row in rows)
    return np.vstack(
        [np.pad(r, [(0, 0), (0, width - r.shape[1]), (0, 0)], constant_values=PAPER) for r in rows]
    )


def _panels(model: PartModel, k: int) -> list[ByteArray]:
    root = _grey(_strokes(model.root(k)[None], 2 * CELL)[0])
    if not model.part_count:
        return [root]
    parts, costs, side = root // 4, np.full_like(root, 128), SIDE * CELL
    moves = (np.arange(side) + 0.5) / CELL - SIDE / 2
    down, across = (model.costs[k] @ np.array([moves**2, moves])).transpose(1, 0, 2)
    shades = down[:, :, None] + across[:, None]
    shades = (shades - shades.min(axis=(1, 2), keepdims=True)) / WHITE_COST
    for panel, squares in (parts, _strokes(model.parts[k], CELL)), (costs, shades):
        for (y, x), square in zip((CELL * model.anchors[k]).tolist(), squares, strict=True):
            panel[y : y + side, x : x + side] = _grey(square)
            cv2.rectangle(panel, (x, y), (x + side - 1, y + side - 1), FRAME)
    return [root, parts, costs]


def _strokes(filters: FloatArray, side: int) -> FloatArray:
    """Of (filters, rows, columns, channels), from 0 to 1."""
    weights = filters[..., :27].reshape(*filters.shape[:3], 3, 9).sum(axis=3).clip(0)
    y, x = np.indices((side, side)) - (side - 1) / 2
    angles = np.arange(9)[:, None, None] * np.pi / 9  # of the gradient, across the edge
    lines = (side / CELL - np.abs(x * np.cos(angles) + y * np.sin(angles))).clip(0, 1)
    drawn = (weights[..., None, None] * lines).max(axis=3).transpose(0, 1, 3, 2, 4)
    return drawn.reshape(len(filters), filters.shape[1] * side, -1) / max(weights.max(), 1e-30)


def _grey(levels: FloatArray) -> ByteArray:
    return np.rint(255 * levels.clip(0, 1)).astype(np.uint8)[..., None].repeat(3, axis=2)


def _spaced(panel: ByteArray) -> ByteArray:
    return np.pad(panel, [(GAP, GAP), (GAP, GAP), (0, 0)], constant_values=PAPER)

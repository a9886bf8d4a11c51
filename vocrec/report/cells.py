"""A picture of an image, its map, and its points' cells at each level."""

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from vocrec.arrays import ByteArray, FloatArray, IntArray
from vocrec.features.points import Points
from vocrec.pooling.partition import Partition
from vocrec.report.drawing import colour_of

#: The share of a cell's colour where it lies over the photograph, and the gap between panels.
TINT, GAP = 0.6, 4


def cell_panels(
    pixels: ByteArray, side: FloatArray | None, points: Points, partition: Partition
) -> list[Image.Image]:
    """The photograph, any map from its least value to its largest, and the levels.

    What is left grey has no points.
    """
    photo = Image.fromarray(pixels)
    panels = [photo] if side is None else [photo, _shaded(side).resize(photo.size)]
    levels = np.zeros(len(partition.cells)) if partition.levels is None else partition.levels
    for level in np.unique(levels):
        cells = partition.cells[levels == level].argmax(axis=0)[partition.atoms]
        panels.append(_tinted(photo, points, cells))
    return panels


def side_by_side(panels: list[Image.Image]) -> Image.Image:
    width, height = panels[0].size
    row = Image.new("RGB", (len(panels) * (width + GAP) - GAP, height), "white")
    for place, panel in enumerate(panels):
        row.paste(panel, (place * (width + GAP), 0))
    return row


def _shaded(side: FloatArray) -> Image.Image:
    heights = side.astype(np.float32) - side.min()
    return Image.fromarray(np.rint(heights * (255 / (heights.max() or 1))).astype(np.uint8))


def _tinted(photo: Image.Image, points: Points, cells: IntArray) -> Image.Image:
    grey = photo.convert("L").convert("RGB")
    painted, steps = grey.copy(), np.diff(points.positions[:, 0])  # points go row by row
    draw, reach = ImageDraw.Draw(painted), min(steps[steps > 0], default=2) / 2
    colours = [ImageColor.getrgb(colour_of(cell)) for cell in range(cells.max(initial=0) + 1)]
    for (x, y), cell in zip(points.positions.tolist(), cells.tolist(), strict=True):
        draw.rectangle((x - reach, y - reach, x + reach, y + reach), colours[cell])
    return Image.blend(grey, painted, TINT)

"""Where roots lie in a pyramid, and the boxes that they cover."""

from dataclasses import dataclass, replace

import numpy as np

from vocrec.arrays import BoolArray, FloatArray, IntArray, Records
from vocrec.detection.dpm.model import PartModel
from vocrec.evaluation.boxes import clipped, overlap, sides
from vocrec.features.pyramid import Pyramid

#: An object that fills this share of its image must be framed by a window as it is, unclipped.
#: Otherwise any window larger than the image would do.
FILLING = 0.7


@dataclass(frozen=True)
class Windows(Records):
    components: IntArray  # (windows,)
    mirrored: IntArray  # (windows,): 1 or 0
    levels: IntArray  # (windows,): of the parts. The root's is an octave later
    corners: IntArray  # (windows, 2): the row and column of the root's first cell

    def __len__(self) -> int:
        return len(self.components)

    def boxes(self, model: PartModel, pyramid: Pyramid) -> FloatArray:
        """They may reach over the image's border."""
        corners, shapes = self.corners[:, ::-1], model.shapes[self.components, ::-1]
        pitches = pyramid.pitches[self.levels + pyramid.octave, None]
        return np.hstack([corners, corners + shapes]) * pitches

    def visible(self, model: PartModel, pyramid: Pyramid) -> FloatArray:
        return clipped(self.boxes(model, pyramid), pyramid.size)


def at_random(model: PartModel, pyramid: Pyramid, count: int, rng: np.random.Generator) -> Windows:
    """`count` for each component, with their centres in the same places for all."""
    shapes = pyramid.levels[pyramid.octave :, 1:]
    levels = rng.choice(len(shapes), count, p=shapes.prod(axis=1) / shapes.prod(axis=1).sum())
    centres = np.tile(rng.integers(shapes[levels] + 1), (len(model), 1))
    components = np.arange(len(model)).repeat(count)
    corners = centres - model.shapes[components] // 2
    return Windows(components, np.zeros_like(components), np.tile(levels, len(model)), corners)


def framing(
    model: PartModel, pyramid: Pyramid, components: IntArray, box: FloatArray, least: float
) -> Windows:
    """The windows of these components, both ways round, that overlap `box` by at least `least`."""
    pitches, shapes = pyramid.pitches[pyramid.octave :, None], model.shapes[components]
    is_clipped = sides(box).prod() < FILLING * np.prod(pyramid.size)

    def fitting(axis: int) -> BoolArray:
        """(components, levels, centres). An overlap is at most that along either axis."""
        counts = pyramid.levels[pyramid.octave :, 1 + axis, None]
        centres, lengths = np.arange(counts.max() + 1), shapes[:, axis, None, None]
        ends = np.array([centres - lengths // 2, centres - lengths // 2 + lengths]) * pitches
        low, high = ends.clip(0, pyramid.size[1 - axis]) if is_clipped else ends
        start, stop = box[1 - axis], box[3 - axis]
        shared = np.minimum(high, stop) - np.maximum(low, start)
        return (shared >= least * (high - low + stop - start - shared)) & (centres <= counts)

    down, across = fitting(0), fitting(1)
    owners, levels = np.nonzero(down.any(axis=2) & across.any(axis=2))
    pairs, *centres = np.nonzero(down[owners, levels, :, None] & across[owners, levels, None])
    owners, levels = owners[pairs], levels[pairs]
    corners = np.column_stack(centres) - shapes[owners] // 2
    windows = Windows(components[owners], np.zeros_like(owners), levels, corners)
    boxes = (windows.visible if is_clipped else windows.boxes)(model, pyramid)
    windows = windows[overlap(boxes, box) >= least]
    return Windows.concatenated([windows, replace(windows, mirrored=windows.mirrored + 1)])

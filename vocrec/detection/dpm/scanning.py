"""The scores of all windows (Felzenszwalb et al. 2010, Eq. 9), for all classes together.

A root is cut into squares of a part's size, which are then parts that cannot move. So one kind of
filter does all the work. Windows reach over the border for as long as their centre is inside.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from vocrec.arrays import FloatArray, IntArray, spans
from vocrec.detection.dpm.deformation import Springs, add_maps, room_for
from vocrec.detection.dpm.fourier import GROUP, SIDE, FilterSpectra, LevelSpectra, tile_counts
from vocrec.detection.dpm.model import PartModel, both_ways, octaves
from vocrec.features.pyramid import ONE, OUTSIDE, Pyramid
from vocrec.parallel import built_for_each
from vocrec.simd import WIDEST

#: Levels are taken together up to about so many tiles, whose spectra then stay in the cache.
RUN_TILES = 200


@dataclass(frozen=True)
class ScoreMaps:
    """Of a run of levels. At (y, x), the root's corner is (y, x) less half its shape."""

    scores: FloatArray  # (each component and then its mirror image, positions and some to spare)
    levels: IntArray  # (levels, 3): where each starts, and its rows and columns
    first: int  # the number of the first


def score_maps(model: PartModel, pyramid: Pyramid) -> Iterator[ScoreMaps]:
    bank, coarse = _bank(model), pyramid.levels[pyramid.octave :]
    fine = pyramid.levels[: len(coarse)]
    tiles = tile_counts(fine if bank.parts else coarse).prod(axis=1)
    firsts = np.unique((tiles.cumsum() - tiles) // RUN_TILES, return_index=True)[1]
    for first, last in pairwise([*firsts.tolist(), len(coarse)]):
        shapes = coarse[first:last, 1:] + 1
        sizes = shapes.prod(axis=1)
        levels = np.column_stack([sizes.cumsum() - sizes, shapes]).astype(np.int32)
        sizes[-1] += WIDEST
        scores = bank.biases[:, octaves(np.arange(first, last), pyramid)].repeat(sizes, axis=1)
        spectra = LevelSpectra(pyramid.cells, coarse[first:last])
        for filters, targets in bank.roots:
            add_maps(spectra.responses(filters), targets, scores, levels)
        if bank.parts:
            spectra = LevelSpectra(pyramid.cells, fine[first:last])
            room = room_for(spectra.maps)
            for filters, springs, targets in bank.parts:
                best = springs.transform(spectra.responses(filters), room)
                add_maps(best, targets, scores, levels)
        yield ScoreMaps(scores, levels, first)


class _Bank:
    """A model's filters in groups, and where the maps of each are added."""

    def __init__(self, model: PartModel) -> None:
        model = both_ways(model)
        squares, targets = map(np.array, zip(*_squares(model), strict=True))
        self.roots = [
            (FilterSpectra(squares[span]), targets[span].astype(np.int32))
            for span in spans(len(squares), GROUP)
        ]
        owners = np.arange(len(model)).repeat(model.part_count)
        filters = model.parts.reshape(len(owners), *model.parts.shape[2:])
        anchors, costs = model.anchors.reshape(-1, 2), model.costs.reshape(-1, 2, 2)
        places = anchors // 2 - model.shapes[owners] // 2 + SIDE - 1
        targets = np.column_stack([owners, places]).astype(np.int32)
        self.parts = [
            (FilterSpectra(filters[span]), Springs(costs[span], anchors[span]), targets[span])
            for span in spans(len(owners), GROUP)
        ]
        beyond = ONE * model.roots[..., OUTSIDE].sum(axis=1)
        beyond += ONE * model.parts[..., OUTSIDE].sum(axis=(1, 2, 3))
        for _, springs, targets in self.parts:
            np.add.at(beyond, targets[:, 0], springs.gains)
        self.biases = (model.octave_biases + beyond[:, None]).astype(np.float32)


_bank = built_for_each(_Bank)


def _squares(model: PartModel) -> Iterator[tuple[FloatArray, tuple[int, int, int]]]:
    for k, (rows, columns) in enumerate(model.shapes):
        root = np.pad(model.root(k), [(0, SIDE), (0, SIDE), (0, 0)])
        for y, x in product(range(0, rows, SIDE), range(0, columns, SIDE)):
            place = y - rows // 2 + SIDE - 1, x - columns // 2 + SIDE - 1
            yield root[y : y + SIDE, x : x + SIDE], (k, *place)

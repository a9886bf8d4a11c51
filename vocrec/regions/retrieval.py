"""Images like a query, by the labels of their regions (Bilen et al. 2014, section 5)."""

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.evaluation.boxes import sides
from vocrec.regions.inference import Choices
from vocrec.regions.pyramid import pyramid_cells
from vocrec.regions.structure import Structure
from vocrec.regions.tiles import Gallery, Tiles

#: Stands for the label of a region that a window at the border leaves no room for.
ABSENT = -1


def shown_labels(choices: Choices, structure: Structure, side: int) -> IntArray:
    """(..., regions)."""
    has_room = sides(structure.rectangles(choices.windows, side)).all(axis=-1)
    return np.where(has_room, choices.labels, ABSENT)


def by_labels(
    query: Choices, others: Choices, structure: Structure, side: int
) -> tuple[IntArray, IntArray]:
    """The order of `others`, the nearest first, and each one's Hamming distance.

    Many are equally near. Of those, the higher score comes first.
    """
    differs = shown_labels(others, structure, side) != shown_labels(query, structure, side)
    distances = differs.sum(axis=1)
    return np.lexsort((-others.scores, distances)), distances


def pyramid_vector(tiles: Tiles, words: int) -> FloatArray:
    """Of length 1, or zeros for an image without points."""
    vector = np.hstack(list(pyramid_cells(Gallery.of([tiles]), words)))[0]
    return vector / (np.linalg.norm(vector) or 1)

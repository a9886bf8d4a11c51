"""The 1×1 + 2×2 pyramid that adaptable regions are measured against, from the same tiles."""

from collections.abc import Iterator

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.regions.pooling import unit_vectors
from vocrec.regions.structure import Structure
from vocrec.regions.tiles import Gallery


def pyramid_cells(gallery: Gallery, words: int) -> Iterator[FloatArray]:
    """(images, words) for each cell. End to end, they have the length 1 unless one is empty."""
    structure = Structure(words, cuts=2, whole=0.5, background=0, mfg=False, crf=False)
    images, side = np.arange(len(gallery)), gallery.side
    boxes = structure.rectangles(np.tile([0, 0, side, side], (len(images), 1)), side)
    for pool in structure.pools:
        for region in pool.regions:
            yield pool.norm * unit_vectors(gallery, images, boxes[:, [region]], words)[:, 0]

"""The joint vector ψ of an image and its latent values, and the model that a w stands for (Eq. 2).

Both have a part for each appearance model, then a place for each A and each C, and last the bias.
A pool with several labels to choose from has one more part, to which all its regions add. Its
models are then drawn towards what they have in common and not towards 0, which matters, since each
has only some of the examples.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vocrec.arrays import FloatArray, IntArray
from vocrec.learning.constraints import ScaledRows
from vocrec.regions.inference import RegionModel
from vocrec.regions.pooling import pooled_rows
from vocrec.regions.structure import BLOCK, LABELS, Structure, in_blocks
from vocrec.regions.tiles import Gallery

#: The share of a region's squared length that goes to its pool's common part.
COMMON = 0.25
#: The values of ψ for an A or a C that is chosen, and for the bias, in steps that bytes can count.
STEP, INDICATOR, CONSTANT = 0.01, 5, 100


@dataclass(frozen=True)
class Joint:
    structure: Structure

    def vectors(
        self, gallery: Gallery, images: IntArray, windows: IntArray, labels: IntArray
    ) -> ScaledRows:
        boxes = self.structure.rectangles(windows, gallery.side)
        mixes = self._mixes[np.arange(boxes.shape[1]), labels]
        vectors = pooled_rows(gallery, images, boxes, mixes, self._part_length, self._rest_length)
        rest = vectors.rows[:-1, -self._rest_length :]
        rest[:], vectors.scales[:-1, -self._rest_length // BLOCK :] = 0, STEP
        np.put_along_axis(rest, self._indicators(labels), INDICATOR, axis=1)
        rest[:, -1] = CONSTANT
        return vectors

    def model(self, weights: FloatArray) -> RegionModel:
        """Of `weights` (classes, length)."""
        structure, classes = self.structure, len(weights)
        regions, edges = len(structure.counts), len(structure.edges)
        parts, rest = np.split(weights, [-self._rest_length], axis=1)
        parts = parts.reshape(classes, -1, self._part_length)[..., : structure.words]
        appearances = self._mixes[np.arange(regions), structure.fixed_labels] @ parts
        rows = rest[:, : LABELS * (regions + LABELS * edges)] * np.float32(STEP * INDICATOR)
        biases, pairs = np.split(rows.reshape(classes, -1, LABELS), [regions], axis=1)
        biases[:, 0] += rest[:, -1:] * np.float32(STEP * CONSTANT)
        return RegionModel(
            structure, appearances, biases, pairs.reshape(classes, edges, LABELS, LABELS)
        )

    @property
    def length(self) -> int:
        return self._mixes.shape[2] * self._part_length + self._rest_length

    @cached_property
    def _mixes(self) -> FloatArray:
        """(regions, LABELS, parts): how much of a region's unit vector goes to each part."""
        structure = self.structure
        regions, mixed = len(structure.counts), [pool for pool in structure.pools if pool.is_mixed]
        mixes = np.zeros((regions, LABELS, regions + len(mixed)), np.float32)
        mixes[..., :regions] = structure.models[..., None] == np.arange(regions)
        for part, pool in enumerate(mixed, regions):
            mixes[pool.regions] *= (1 - COMMON) ** 0.5
            mixes[pool.regions, : len(pool), part] = COMMON**0.5
        for pool in structure.pools:
            mixes[pool.regions] *= pool.norm
        return mixes

    @property
    def _part_length(self) -> int:
        return in_blocks(self.structure.words)

    @property
    def _rest_length(self) -> int:
        structure = self.structure
        return in_blocks(LABELS * (len(structure.counts) + LABELS * len(structure.edges)) + 1)

    def _indicators(self, labels: IntArray) -> IntArray:
        """The places, after the parts, of the A and C that `labels` (n, regions) choose."""
        edges, regions = self.structure.edges, labels.shape[1]
        first, second = (labels[:, ends] for ends in edges.T)
        rows = regions + LABELS * np.arange(len(edges)) + first
        return np.hstack([LABELS * np.arange(regions) + labels, LABELS * rows + second])

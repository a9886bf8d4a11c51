"""A node is a histogram of 18 orientations, then 9. A cell is that, normalised by its four blocks.

Nodes do not depend on the scale, so they are kept for the next one, if it has the same lattice.
"""

from libc.stdint cimport int32_t

from vocrec.features.gradients cimport orientation
from vocrec.features.hog_cell cimport cell_energy, fold_cell, normalise_cell

from vocrec.simd import aligned_empty

cdef enum:
    CHANNELS = 32
    KEPT = 31
    SIDE = 2
    CONTEXT = 1

include "cells.pxi"


cdef inline void vote(
    const float *row, Py_ssize_t width, Py_ssize_t pitch, Py_ssize_t count,
    float[:, ::1] scratch, float *nodes,
) noexcept nogil:
    """Adds a row of pixels, of an image of `width`, to `count` nodes."""
    cdef float *lower = &scratch[0, 0]
    cdef float *upper = &scratch[1, 0]
    cdef int32_t *bins = <int32_t *>&scratch[2, 0]
    cdef Py_ssize_t x, d, node
    cdef vec dx, dy, magnitude, share
    cdef float *bin
    for x from 0 <= x < count * pitch by LANES:
        dx = vload(row + x + 1) - vload(row + x - 1)
        dy = vload(row + x + width) - vload(row + x - width)
        magnitude = vsqrt(dx * dx + dy * dy)
        share = magnitude * vsplit(bins + x, orientation(dx, dy) * vset(18.0 / 8))
        vstore(upper + x, share)
        vstore(lower + x, magnitude - share)
    for d in range(pitch):  # one pixel of each node in turn, so that no sum waits for another
        for node in range(count):
            x = node * pitch + d
            bin = nodes + node * CHANNELS + bins[x]
            bin[0] += lower[x]
            bin[1] += upper[x]


cdef histograms(
    const float[::1] image, Py_ssize_t height, Py_ssize_t width, Py_ssize_t pitch, Py_ssize_t first
):
    """All the nodes that start at (first, first) and whose pixels have four neighbours."""
    cdef Py_ssize_t rows = (height - 1 - first) // pitch, count = (width - 1 - first) // pitch
    cdef float[:, :, ::1] nodes = aligned_empty(rows, count, CHANNELS)
    cdef float[:, ::1] scratch = aligned_empty(3, padded(width))
    cdef Py_ssize_t j, y, i
    with nogil:
        for j in range(rows):
            memset(&nodes[j, 0, 0], 0, count * CHANNELS * sizeof(float))
            for y in range(first + j * pitch, first + (j + 1) * pitch):
                vote(&image[y * width + first], width, pitch, count, scratch, &nodes[j, 0, 0])
            for i in range(count):
                fold_cell(&nodes[j, i, 0])
    return nodes


cdef class Gradients(Lattice):
    cdef:
        float[::1] image
        Py_ssize_t height, width, skipped  # the nodes before `start`
        object lattice
        const float[:, :, ::1] all_nodes
        float[:, ::1] energies, factors

    def __init__(self, image):
        self.height, self.width = image.shape
        self.image = pixels = aligned_empty(image.size + SLACK)
        pixels[: image.size], pixels[image.size :] = image.ravel(), 0

    def allocate(self):
        self.skipped = (self.start - 1) // self.pitch
        lattice = self.pitch, self.start - self.skipped * self.pitch
        if lattice != self.lattice:
            self.lattice = lattice
            self.all_nodes = histograms(self.image, self.height, self.width, lattice[0], lattice[1])
        self.energies = aligned_zeros(self.sum_rows.shape[0], self.sums + SLACK)
        self.factors = aligned_zeros(2, self.sums + SLACK)

    cdef const float *node_row(self, Py_ssize_t j) noexcept nogil:
        return &self.all_nodes[self.skipped + j, self.skipped, 0]

    cdef void summed(self, Py_ssize_t j, const float *sums) noexcept nogil:
        cdef float *energies = &self.energies[j % self.energies.shape[0], 0]
        cdef Py_ssize_t i
        for i in range(self.sums):
            energies[i] = cell_energy(sums + i * CHANNELS)

    cdef void finish(self, Py_ssize_t j, uint8_t *out) noexcept nogil:
        cdef Py_ssize_t i, block, reach = self.reach, ring = self.energies.shape[0]
        cdef const float *top
        cdef const float *bottom
        cdef vec energy
        for block in range(2):
            top = &self.energies[(j + block * reach) % ring, 0]
            bottom = &self.energies[(j + (block + 1) * reach) % ring, 0]
            for i from 0 <= i < self.length + reach by LANES:
                energy = vload(top + i) + vload(top + i + reach)
                energy += vload(bottom + i) + vload(bottom + i + reach)
                vstore(&self.factors[block, i], vset(1) / vsqrt(energy + vset(1e-4)))

        cdef const float *cell = self.sum_row(j + reach) + reach * CHANNELS
        cdef const float *upper = &self.factors[0, 0]
        cdef const float *lower = &self.factors[1, 0]
        for i in range(self.length):
            normalise_cell(
                cell + i * CHANNELS, upper + i, lower + i, reach, 512, True, out + i * CHANNELS
            )

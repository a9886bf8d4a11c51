# One scale of a feature made of square cells, streamed down the image through rings of rows.
#
# All cells start on a lattice of `pitch` = gcd(cell, step) pixels. So each pixel is added to one
# node, a square of `pitch`, and a cell is a sum of nodes:
#
#     image rows → nodes → sums → cells of bytes → descriptors
#
# The file that includes this subclasses `Lattice`, and defines:
#     CHANNELS  floats in a node, and bytes in a cell
#     KEPT      how many of those bytes go into a descriptor
#     SIDE      cells along a descriptor
#     CONTEXT   how many cells on each side `finish` looks at

from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset

from vocrec.simd.rows cimport weighted_sum
from vocrec.simd.vector cimport *

import numpy as np

from vocrec.simd import aligned_zeros, padded

cdef enum:
    MOST_REACH = 2 * 128  # nodes along the largest cell that DenseFeature allows
    SLACK = 16  # values before and after a row that whole vectors may touch


cdef class Lattice:
    cdef:
        Py_ssize_t cell, pitch, reach, start
        Py_ssize_t nodes, sums, length  # in a row of nodes, of sums and of cells
        float[:, ::1] node_rows, sum_rows
        uint8_t[:, ::1] cell_rows
        Py_ssize_t node_count, sum_count, cell_count  # rows that each ring has been given
        float[::1] ones, scratch

    cdef void add_pixels(self, Py_ssize_t y, float *nodes) noexcept nogil:
        """Adds image row y, from column `start`, to a row of nodes."""

    cdef const float *node_row(self, Py_ssize_t j) noexcept nogil:
        """It is asked for in order, `reach` rows at a time."""
        cdef Py_ssize_t t
        cdef float *out
        while self.node_count <= j:
            out = &self.node_rows[self.node_count % self.reach, 0]
            memset(out, 0, self.nodes * CHANNELS * sizeof(float))
            for t in range(self.pitch):
                self.add_pixels(self.start + self.node_count * self.pitch + t, out)
            self.node_count += 1
        return &self.node_rows[j % self.reach, 0]

    cdef void summed(self, Py_ssize_t j, const float *sums) noexcept nogil:
        """Sees each row of sums once, before `finish` does."""

    cdef void finish(self, Py_ssize_t j, uint8_t *out) noexcept nogil:
        """Makes row j of cells, from the sums CONTEXT cells further down and to the right."""

    def allocate(self):
        """Makes what else the subclass needs, once the sizes are known."""

    cdef const float *sum_row(self, Py_ssize_t j) noexcept nogil:
        cdef const float *rows[MOST_REACH]
        cdef Py_ssize_t t, ring = self.sum_rows.shape[0]
        cdef float *out
        while self.sum_count <= j:
            for t in range(self.reach):
                rows[t] = self.node_row(self.sum_count + t)
            weighted_sum(rows, &self.ones[0], self.reach, self.nodes * CHANNELS, &self.scratch[0])
            for t in range(self.reach):
                rows[t] = &self.scratch[t * CHANNELS]
            out = &self.sum_rows[self.sum_count % ring, SLACK]
            weighted_sum(rows, &self.ones[0], self.reach, self.sums * CHANNELS, out)
            self.summed(self.sum_count, out)
            self.sum_count += 1
        return &self.sum_rows[j % ring, SLACK]

    cdef const uint8_t *cell_row(self, Py_ssize_t j) noexcept nogil:
        cdef Py_ssize_t ring = self.cell_rows.shape[0]
        while self.cell_count <= j:
            self.sum_row(self.cell_count + 2 * CONTEXT * self.reach)
            self.finish(self.cell_count, &self.cell_rows[self.cell_count % ring, 0])
            self.cell_count += 1
        return &self.cell_rows[j % ring, 0]

    def describe(
        self, Py_ssize_t cell, Py_ssize_t pitch, Py_ssize_t step,
        Py_ssize_t corner,  # the x and y of the first patch's first pixel
        Py_ssize_t columns, Py_ssize_t rows,
        uint8_t[:, ::1] descriptors,  # out, with a row to spare
    ):
        cdef Py_ssize_t reach = cell // pitch, stride = step // pitch
        self.cell, self.pitch, self.reach, self.start = cell, pitch, reach, corner - CONTEXT * cell
        self.node_count = self.sum_count = self.cell_count = 0
        self.length = (columns - 1) * stride + (SIDE - 1) * reach + 1
        self.sums = self.length + 2 * CONTEXT * reach
        self.nodes = self.sums + reach - 1
        room = padded(self.nodes * CHANNELS) + 2 * SLACK
        self.ones, self.scratch = np.ones(reach, np.float32), aligned_zeros(room)
        self.node_rows = aligned_zeros(reach, room)
        self.sum_rows = aligned_zeros(2 * CONTEXT * reach + 1, room)
        self.cell_rows = np.empty(((SIDE - 1) * reach + 1, room), np.uint8)
        self.allocate()

        cdef const uint8_t *bands[SIDE]
        cdef uint8_t *out = &descriptors[0, 0]
        cdef Py_ssize_t row, column, down, across
        with nogil:
            for row in range(rows):
                for down in range(SIDE):
                    bands[down] = self.cell_row(row * stride + down * reach)
                for column in range(columns):
                    for down in range(SIDE):
                        for across in range(SIDE):
                            # Copying whole cells is faster, and the next overwrites the surplus.
                            memcpy(out, bands[down] + (column * stride + across * reach) * CHANNELS,
                                   CHANNELS)
                            out += KEPT

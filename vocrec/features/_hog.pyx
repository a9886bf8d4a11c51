"""A node is a histogram of 18 orientations. A cell is that, normalised by its four blocks."""

from libc.stdint cimport int32_t

from vocrec.features.gradients cimport orientation

cdef enum:
    CHANNELS = 32
    KEPT = 31
    SIDE = 2
    CONTEXT = 1

include "cells.pxi"

cdef enum:
    VECTORS = CHANNELS // LANES

IS_SIGNED = (np.arange(CHANNELS) < 18).astype(np.float32)


cdef class Gradients(Lattice):
    cdef:
        const float[:, ::1] image  # with a vector to spare after each row
        const float[::1] is_signed
        float[:, ::1] energies, factors
        float[::1] lower, upper
        int32_t[::1] bins

    def __init__(self, image):
        self.image, self.is_signed = image, IS_SIGNED

    def allocate(self):
        self.lower, self.upper, bins = aligned_zeros(3, padded(self.nodes * self.pitch))
        self.bins = bins.view(np.int32)
        self.energies = aligned_zeros(self.sum_rows.shape[0], self.sums + SLACK)
        self.factors = aligned_zeros(2, self.sums + SLACK)

    cdef void add_pixels(self, Py_ssize_t y, float *nodes) noexcept nogil:
        cdef const float *above = &self.image[y - 1, self.start]
        cdef const float *row = &self.image[y, self.start]
        cdef const float *below = &self.image[y + 1, self.start]
        cdef float *lower = &self.lower[0]
        cdef float *upper = &self.upper[0]
        cdef int32_t *bins = &self.bins[0]
        cdef Py_ssize_t x, d, node, pitch = self.pitch, count = self.nodes
        cdef vec dx, dy, magnitude, share
        cdef float *bin
        for x from 0 <= x < count * pitch by LANES:
            dx, dy = vload(row + x + 1) - vload(row + x - 1), vload(below + x) - vload(above + x)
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

    cdef void summed(self, Py_ssize_t j, float *sums) noexcept nogil:
        """Closes the circle, and adds the 9 orientations without sign and their energy."""
        cdef float *energies = &self.energies[j % self.energies.shape[0], 0]
        cdef float *cell
        cdef float energy, both
        cdef Py_ssize_t i, o
        for i in range(self.sums):
            cell, energy = sums + i * CHANNELS, 0
            cell[0] += cell[18]
            for o in range(9):
                cell[18 + o] = both = cell[o] + cell[9 + o]
                energy += both * both
            energies[i] = energy

    cdef void finish(self, Py_ssize_t j, uint8_t *out) noexcept nogil:
        cdef Py_ssize_t i, v, block, reach = self.reach, ring = self.energies.shape[0]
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
        cdef const float *is_signed = &self.is_signed[0]
        cdef const float *factors[4]
        cdef vec totals[VECTORS]
        cdef vec clipped, texture
        cdef float textures[4]
        for block in range(4):
            factors[block] = &self.factors[block // 2, block % 2 * reach]
        for i in range(self.length):
            for v in range(VECTORS):
                totals[v] = vset(0)
            for block in range(4):
                texture = vset(0)
                for v in range(VECTORS):
                    clipped = vmin(vload(cell + v * LANES) * vset(factors[block][i]), vset(0.2))
                    totals[v] += clipped
                    texture += clipped * vload(is_signed + v * LANES)
                textures[block] = vsum(texture) * <float>120.68  # 512/√18
            for v in range(VECTORS):
                vstore_bytes(out + v * LANES, totals[v] * vset(256) + vset(0.5))
            for block in range(4):
                out[27 + block] = <uint8_t>min(textures[block] + <float>0.5, <float>255)
            cell += CHANNELS
            out += CHANNELS

"""A node counts the patterns of its pixels. A cell is the roots of their shares."""

from vocrec.features.patterns cimport row_patterns

cdef enum:
    CHANNELS = 64
    KEPT = 59
    SIDE = 2
    CONTEXT = 0

include "cells.pxi"


cdef class Patterns(Lattice):
    cdef:
        const uint8_t[:, ::1] image
        const uint8_t[::1] bins
        uint8_t[::1] patterns
        Py_ssize_t radius

    def __init__(self, image, radius, bins):
        self.image, self.radius, self.bins = image, radius, bins

    def allocate(self):
        self.patterns = np.empty(self.nodes * self.pitch, np.uint8)

    cdef void add_pixels(self, Py_ssize_t y, float *nodes) noexcept nogil:
        cdef Py_ssize_t d, node, r = self.radius, pitch = self.pitch, count = self.nodes
        cdef const uint8_t *bins = &self.bins[0]
        cdef uint8_t *patterns = &self.patterns[0]
        row_patterns(&self.image[y, self.start], self.image.shape[1], r, count * pitch, patterns)
        for d in range(pitch):  # one pixel of each node in turn, so that no sum waits for another
            for node in range(count):
                nodes[node * CHANNELS + bins[patterns[node * pitch + d]]] += 1

    cdef void finish(self, Py_ssize_t j, uint8_t *out) noexcept nogil:
        cdef const float *counts = self.sum_row(j)
        cdef vec scale = vset(<float>255 / self.cell)
        cdef Py_ssize_t at, length = self.length * CHANNELS
        for at from 0 <= at < length by LANES:
            vstore_bytes(out + at, vsqrt(vload(counts + at)) * scale + vset(0.5))

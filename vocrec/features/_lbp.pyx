"""A node counts the patterns of its pixels. A cell is the roots of their shares."""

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
        cdef Py_ssize_t x, d, node, r = self.radius, pitch = self.pitch, count = self.nodes
        cdef const uint8_t *above = &self.image[y - r, self.start]
        cdef const uint8_t *row = &self.image[y, self.start]
        cdef const uint8_t *below = &self.image[y + r, self.start]
        cdef const uint8_t *bins = &self.bins[0]
        cdef uint8_t *patterns = &self.patterns[0]
        cdef uint8_t centre
        for x in range(count * pitch):
            centre = row[x]
            patterns[x] = (
                (above[x - r] >= centre) | (above[x] >= centre) << 1 | (above[x + r] >= centre) << 2
                | (row[x + r] >= centre) << 3 | (below[x + r] >= centre) << 4
                | (below[x] >= centre) << 5 | (below[x - r] >= centre) << 6
                | (row[x - r] >= centre) << 7
            )
        for d in range(pitch):  # one pixel of each node in turn, so that no sum waits for another
            for node in range(count):
                nodes[node * CHANNELS + bins[patterns[node * pitch + d]]] += 1

    cdef void finish(self, Py_ssize_t j, uint8_t *out) noexcept nogil:
        cdef const float *counts = self.sum_row(j)
        cdef vec scale = vset(<float>255 / self.cell)
        cdef Py_ssize_t at, length = self.length * CHANNELS
        for at from 0 <= at < length by LANES:
            vstore_bytes(out + at, vsqrt(vload(counts + at)) * scale + vset(0.5))

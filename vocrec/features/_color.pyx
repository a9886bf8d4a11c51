"""A node is the sums of R, G, B, R², G² and B². A cell is their means and deviations."""

cdef enum:
    CHANNELS = 8
    KEPT = 6
    SIDE = 4
    CONTEXT = 0

include "cells.pxi"

# What each value of each colour adds to a node. Centring keeps the squares exact for longer.
POWERS = aligned_zeros(3, 256, CHANNELS)
for colour in range(3):
    POWERS[colour, :, colour] = np.arange(-128, 128)
    POWERS[colour, :, 3 + colour] = np.arange(-128, 128) ** 2
IS_DEVIATION = np.tile(np.arange(CHANNELS) >= 3, 2).astype(np.float32)


cdef inline void add_run(
    const uint8_t *pixel, const float *powers, Py_ssize_t pitch, Py_ssize_t count, float *nodes
) noexcept nogil:
    cdef octet total
    cdef Py_ssize_t node, colour, row, _
    for node in range(count):
        total = oload(nodes + node * CHANNELS)
        for _ in range(pitch):
            for colour in range(3):
                row = 256 * colour + pixel[colour]
                total = oadd_scaled(total, 1, oload(powers + row * CHANNELS))
            pixel += 3
        ostore(nodes + node * CHANNELS, total)


cdef class Moments(Lattice):
    cdef:
        const uint8_t[:, :, ::1] image
        const float[:, :, ::1] powers
        const float[::1] is_deviation

    def __init__(self, image):
        self.image, self.powers, self.is_deviation = image, POWERS, IS_DEVIATION

    cdef void add_pixels(self, Py_ssize_t y, float *nodes) noexcept nogil:
        cdef const uint8_t *pixels = &self.image[y, self.start, 0]
        if self.pitch == 2:  # the usual pitches are constants, so that the compiler unrolls them
            add_run(pixels, &self.powers[0, 0, 0], 2, self.nodes, nodes)
        elif self.pitch == 4:
            add_run(pixels, &self.powers[0, 0, 0], 4, self.nodes, nodes)
        else:
            add_run(pixels, &self.powers[0, 0, 0], self.pitch, self.nodes, nodes)

    cdef void finish(self, Py_ssize_t j, uint8_t *out) noexcept nogil:
        cdef const float *sums = self.sum_row(j)
        cdef const float *is_deviation = &self.is_deviation[0]
        cdef vec own, mean, value, share = vset(<float>1 / (self.cell * self.cell))
        cdef Py_ssize_t at, length = self.length * CHANNELS
        for at from 0 <= at < length by LANES:
            own, mean = vload(sums + at) * share, vload(sums + at - 3) * share
            value = vset(2) * vsqrt(vmax(own - mean * mean, vset(0)))
            value = vif_less(vload(is_deviation + at % CHANNELS), vset(1), own + vset(128), value)
            vstore_bytes(out + at, vmin(value + vset(0.5), vset(255)))

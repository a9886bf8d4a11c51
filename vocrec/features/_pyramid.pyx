"""Each inner pixel votes for a bin, in the four cells whose centres are around it."""

from libc.stdint cimport int8_t, int32_t, uint8_t
from libc.string cimport memcpy

from vocrec.features.gradients cimport orientation
from vocrec.features.hog_cell cimport cell_energy, fold_cell, normalise_cell
from vocrec.features.patterns cimport row_patterns
from vocrec.simd.vector cimport *

import numpy as np

from vocrec.simd import aligned_empty, aligned_zeros


def gradients(
    const float[:, :, ::1] planes,  # in: at least three rows, and LANES floats to spare after them
    int32_t[:, ::1] bins,  # out: the nearest of 18 orientations, of the strongest plane
    float[:, ::1] votes,  # out: the magnitude. Rows of both are LANES longer than the image's
):
    cdef Py_ssize_t y, x, k, width = planes.shape[2]
    cdef const float *pixel
    cdef vec dx, dy, square, best_dx, best_dy, best
    with nogil:
        for y in range(1, planes.shape[1] - 1):
            for x from 1 <= x < width - 1 by LANES:
                best = best_dx = best_dy = vset(0)
                for k in range(planes.shape[0]):
                    pixel = &planes[k, y, x]
                    dx = vload(pixel + 1) - vload(pixel - 1)
                    dy = vload(pixel + width) - vload(pixel - width)
                    square = dx * dx + dy * dy
                    best_dx = vif_less(best, square, dx, best_dx)
                    best_dy = vif_less(best, square, dy, best_dy)
                    best = vmax(best, square)
                vstore(&votes[y, x], vsqrt(best))
                # Just under a half, so that an upright gradient takes the first of its two bins.
                vsplit(&bins[y, x], orientation(best_dx, best_dy) * vset(18.0 / 8) + vset(0.49999))


def patterns(const uint8_t[:, ::1] grey, const uint8_t[::1] table, int32_t[:, ::1] bins):
    cdef Py_ssize_t y, x, width = grey.shape[1]
    cdef uint8_t[::1] row = np.empty(width, np.uint8)
    with nogil:
        for y in range(1, grey.shape[0] - 1):
            row_patterns(&grey[y, 1], width, 1, width - 2, &row[1])
            for x in range(1, width - 1):
                bins[y, x] = table[row[x]]


def histograms(
    const int32_t[:, ::1] bins,  # in
    const float[:, ::1] votes,  # in
    Py_ssize_t height,
    Py_ssize_t width,
    Py_ssize_t cell,  # even
    Py_ssize_t used,  # no bin is this high
    float[:, :, ::1] sums,  # out, zeros on entry: the cells, with one more before and two after
):
    cdef Py_ssize_t length = sums.shape[2], y, x, phase, at, start
    cdef float[::1] scratch = aligned_zeros(sums.shape[1] * length)
    cdef float *line = &scratch[0]
    cdef float *upper
    cdef float *lower
    cdef float *left
    cdef const int32_t *row_bins
    cdef const float *row_votes
    cdef float share, part
    cdef vec values, below
    with nogil:
        for y in range(1, height - 1):
            row_bins, row_votes = &bins[y, 0], &votes[y, 0]
            for phase in range(cell):  # one pixel of each cell in turn: no sum waits for another
                share, x, left = (phase + <float>0.5) / cell, phase - cell // 2, line
                if x < 1:
                    x, left = x + cell, left + length
                while x < width - 1:
                    part = share * row_votes[x]
                    left[row_bins[x]] += row_votes[x] - part
                    left[row_bins[x] + length] += part
                    x, left = x + cell, left + length
            upper = &sums[(y + cell // 2) // cell, 0, 0]
            lower = upper + sums.shape[1] * length
            below = vset(((y + cell // 2) % cell + <float>0.5) / cell)
            for start from 0 <= start < sums.shape[1] * length by length:
                for at from start <= at < start + used by LANES:
                    values = vload(line + at)
                    vstore(upper + at, vload(upper + at) + (values - below * values))
                    vstore(lower + at, vload(lower + at) + below * values)
                    vstore(line + at, vset(0))


def normalise(
    float[:, :, ::1] sums,  # in, and changed: from `histograms`
    float one,
    int8_t[:, :, ::1] cells,  # out: the first 32 values of each
):
    """Blocks that pass the border repeat the cells along it."""
    cdef Py_ssize_t rows = cells.shape[0], columns = cells.shape[1], y, x
    cdef float[:, ::1] energies = aligned_zeros(rows + 2, columns + 2 + LANES)
    cdef float[:, ::1] factors = aligned_empty(rows + 1, columns + 1 + LANES)
    cdef vec energy
    with nogil:
        for y in range(1, rows + 1):
            for x in range(1, columns + 1):
                fold_cell(&sums[y, x, 0])
            for x in range(1, columns + 1):
                energies[y, x] = cell_energy(&sums[y, x, 0])
            energies[y, 0], energies[y, columns + 1] = energies[y, 1], energies[y, columns]
        memcpy(&energies[0, 0], &energies[1, 0], (columns + 2) * sizeof(float))
        memcpy(&energies[rows + 1, 0], &energies[rows, 0], (columns + 2) * sizeof(float))
        for y in range(rows + 1):
            for x from 0 <= x <= columns by LANES:
                energy = vload(&energies[y, x]) + vload(&energies[y, x + 1])
                energy += vload(&energies[y + 1, x]) + vload(&energies[y + 1, x + 1])
                vstore(&factors[y, x], vset(1) / vsqrt(energy + vset(1e-4)))
        for y in range(rows):
            for x in range(columns):
                normalise_cell(
                    &sums[y + 1, x + 1, 0], &factors[y, x], &factors[y + 1, x], 1, one, False,
                    <uint8_t *>&cells[y, x, 0],
                )

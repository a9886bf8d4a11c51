"""One window at a time, summed directly.

A row of `windows` has a component, the level of its parts, and its root's top and left.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int8_t, int32_t, int64_t
from libc.string cimport memcpy

from vocrec.simd.rows cimport dot_bytes
from vocrec.simd.vector cimport *

import numpy as np

from vocrec.simd import aligned_empty

cdef enum:
    SIDE = 6
    REACH = 4
    MOVES = 2 * REACH + 1
    AROUND = SIDE + 2 * REACH


cdef class Cells:
    """A pyramid, and the geometry of a model's components."""

    cdef:
        const int8_t[:, ::1] cells
        const int8_t[::1] outside
        const int32_t[:, ::1] levels, shapes
        const int32_t[:, :, ::1] anchors
        Py_ssize_t octave, channels

    def __init__(self, cells, outside, levels, octave, shapes, anchors):
        self.cells, self.outside, self.levels, self.octave = cells, outside, levels, octave
        self.shapes, self.anchors, self.channels = shapes, anchors, len(outside)

    cdef void copy(
        self, Py_ssize_t level, Py_ssize_t top, Py_ssize_t left, Py_ssize_t rows,
        Py_ssize_t columns, int8_t *out,
    ) noexcept nogil:
        cdef Py_ssize_t y, x, c, height = self.levels[level, 1], width = self.levels[level, 2]
        cdef const int8_t *cell
        for y in range(top, top + rows):
            for x in range(left, left + columns):
                cell = &self.outside[0]
                if 0 <= y < height and 0 <= x < width:
                    cell = &self.cells[self.levels[level, 0] + y * width + x, 0]
                for c from 0 <= c < self.channels by 32:
                    memcpy(out + c, cell + c, 32)
                out += self.channels

    cdef void copy_root(self, const int32_t *window, int8_t *out) noexcept nogil:
        cdef const int32_t *shape = &self.shapes[window[0], 0]
        self.copy(window[1] + self.octave, window[2], window[3], shape[0], shape[1], out)

    cdef void copy_part(
        self, const int32_t *window, Py_ssize_t part, int down, int across, int side, int8_t *out
    ) noexcept nogil:
        cdef const int32_t *anchor = &self.anchors[window[0], part, 0]
        cdef Py_ssize_t top = 2 * window[2] + anchor[0], left = 2 * window[3] + anchor[1]
        self.copy(window[1], top + down, left + across, side, side, out)

    def extract(
        self,
        const int32_t[:, ::1] windows,  # in
        const int8_t[:, :, ::1] moves,  # in: (windows, parts, 2)
        const int64_t[::1] twins,  # in: the mirror image of each channel
        int8_t[:, ::1] rows,  # out: mirrored back where the component is odd
        Py_ssize_t root_start,
        Py_ssize_t part_start,
    ):
        cdef Py_ssize_t i, k, part
        cdef int8_t *out
        with nogil:
            for i in range(windows.shape[0]):
                k, out = windows[i, 0], &rows[i, root_start]
                self.copy_root(&windows[i, 0], out)
                if k % 2:
                    mirror(out, self.shapes[k, 0], self.shapes[k, 1], &twins[0], self.channels)
                for part in range(moves.shape[1]):
                    out = &rows[i, part_start + part * SIDE * SIDE * self.channels]
                    self.copy_part(
                        &windows[i, 0], part, moves[i, part, 0], moves[i, part, 1], SIDE, out
                    )
                    if k % 2:
                        mirror(out, SIDE, SIDE, &twins[0], self.channels)

    def place(
        self,
        const int32_t[:, ::1] windows,  # in
        const float[:, :, ::1] roots,  # in
        const float[:, :, :, :, ::1] parts,  # in
        const float[:, :, :, ::1] costs,  # in
        int8_t[:, :, ::1] moves,  # out: the best of each part
        float[::1] scores,  # out: without the biases
    ):
        cdef Py_ssize_t i, k, part, at, length = roots.shape[1] * self.channels
        cdef Py_ssize_t size = AROUND * AROUND * self.channels
        cdef int8_t[::1] copied = np.zeros(max(length, size), np.int8)
        cdef float[::1] around = aligned_empty(size)
        with nogil:
            for i in range(windows.shape[0]):
                k = windows[i, 0]
                self.copy_root(&windows[i, 0], &copied[0])
                scores[i] = dot_bytes(&copied[0], &roots[k, 0, 0], length)
                for part in range(moves.shape[1]):
                    self.copy_part(&windows[i, 0], part, -REACH, -REACH, AROUND, &copied[0])
                    for at from 0 <= at < size by LANES:
                        vstore(&around[at], vload_signed_bytes(&copied[at]))
                    scores[i] += best_move(
                        &around[0], &parts[k, part, 0, 0, 0], &costs[k, part, 0, 0], self.channels,
                        &moves[i, part, 0],
                    )


cdef inline void mirror(
    int8_t *cells, Py_ssize_t rows, Py_ssize_t columns, const int64_t *twins, Py_ssize_t channels
) noexcept nogil:
    cdef Py_ssize_t y, x, c
    cdef int8_t *left
    cdef int8_t *right
    for y in range(rows):
        for x in range((columns + 1) // 2):
            left = cells + (y * columns + x) * channels
            right = cells + (y * columns + columns - 1 - x) * channels
            for c in range(channels):
                if left != right or c < twins[c]:
                    left[c], right[twins[c]] = right[twins[c]], left[c]


cdef inline float best_move(
    const float *around, const float *part, const float *costs, Py_ssize_t channels, int8_t *move
) noexcept nogil:
    cdef vec sums[MOVES]
    cdef vec weights
    cdef const float *row
    cdef float score, best = -INFINITY
    cdef Py_ssize_t y, at
    cdef int down, across, x
    for down in range(-REACH, REACH + 1):
        for x in range(MOVES):
            sums[x] = vset(0)
        for y in range(SIDE):
            row = around + (down + REACH + y) * AROUND * channels
            for at from 0 <= at < SIDE * channels by LANES:
                weights = vload(part + y * SIDE * channels + at)
                for x in range(MOVES):
                    sums[x] = vfma(weights, vload(row + at + x * channels), sums[x])
        for x in range(MOVES):
            across = x - REACH
            score = vsum(sums[x]) - (costs[0] * down + costs[1]) * down
            score -= (costs[2] * across + costs[3]) * across
            if score > best:
                best, move[0], move[1] = score, down, across
    return best

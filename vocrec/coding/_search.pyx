"""The words nearest to each point, among those of the groups nearest to it.

Closeness is x·w − |w|²/2, an affine map. A block of points is sorted by the groups that they
probe, so that each group is one dense product with all the points that want it.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint16_t

from vocrec.simd.affine cimport BLOCK_ROWS, PANEL, TILE_ROWS, affine_block, affine_tile
from vocrec.simd.inlining cimport never_inlined
from vocrec.simd.rows cimport RUN, largest, position_of, select
from vocrec.simd.vector cimport *

import numpy as np

from vocrec.simd import aligned_empty, aligned_zeros

cdef enum:
    BLOCK = 32 * BLOCK_ROWS
    SLAB = TILE_WIDTH * LANES
    HALVINGS = 8


cdef struct Ranking:
    # For each point of the block, the `length` best so far, the best first.
    Py_ssize_t length
    float *closeness
    int32_t *columns


cdef inline void offer(
    Ranking ranking, Py_ssize_t point, float *scores, int width, Py_ssize_t column
) noexcept nogil:
    """Ranks those of `width` vectors of scores that are good enough."""
    cdef float *closeness = ranking.closeness + point * ranking.length
    cdef int32_t *columns = ranking.columns + point * ranking.length
    cdef Py_ssize_t at, place
    cdef float best = largest(scores, width * LANES)
    while best > closeness[ranking.length - 1]:
        at, place = position_of(scores, best), ranking.length - 1
        while place and closeness[place - 1] < best:
            closeness[place], columns[place] = closeness[place - 1], columns[place - 1]
            place -= 1
        closeness[place], columns[place] = best, column + at
        if place == ranking.length - 1:
            break
        scores[at] = -INFINITY
        best = largest(scores, width * LANES)


cdef never_inlined product(
    const float **rows, Py_ssize_t inputs, const float *panels, Py_ssize_t column, int width,
    float *scores,
) noexcept nogil:
    if width >= TILE_WIDTH:
        affine_tile(rows, inputs, panels, column, TILE_WIDTH, scores, SLAB)
    elif width == 3:
        affine_tile(rows, inputs, panels, column, 3, scores, SLAB)
    elif width == 2:
        affine_tile(rows, inputs, panels, column, 2, scores, SLAB)
    else:
        affine_tile(rows, inputs, panels, column, 1, scores, SLAB)


cdef inline void scan_slab(
    const float *block, Py_ssize_t inputs, const uint16_t *members, Py_ssize_t count,
    const float *panels, Py_ssize_t column, int width, Ranking ranking,
) noexcept nogil:
    cdef const float *rows[TILE_ROWS]
    cdef float scores[TILE_ROWS * SLAB]
    cdef Py_ssize_t start, r
    for start from 0 <= start < count by TILE_ROWS:
        for r in range(TILE_ROWS):
            rows[r] = block + members[min(start + r, count - 1)] * inputs
        product(rows, inputs, panels, column, width, scores)
        for r in range(min(<Py_ssize_t>TILE_ROWS, count - start)):
            offer(ranking, members[start + r], scores + r * SLAB, width, column)


cdef void scan(
    const float *block, Py_ssize_t inputs, const uint16_t *members, Py_ssize_t count,
    const float *panels, Py_ssize_t column, Py_ssize_t stop, Ranking ranking,
) noexcept nogil:
    """Offers the words from `column` to `stop` to some points of the block."""
    cdef Py_ssize_t width
    while column < stop:
        width = min(<Py_ssize_t>TILE_WIDTH, (stop - column) // LANES)
        if width >= TILE_WIDTH:
            scan_slab(block, inputs, members, count, panels, column, TILE_WIDTH, ranking)
        else:
            scan_slab(block, inputs, members, count, panels, column, width, ranking)
        column += width * LANES


cdef inline float cut_off(
    const float *scores, Py_ssize_t groups, float best, Py_ssize_t wanted
) noexcept nogil:
    """A score that `wanted` groups reach, and few more. Halving has no branch to guess wrong."""
    cdef float middle, low = best, high = best
    cdef Py_ssize_t k, count
    cdef int _
    for k in range(wanted):
        low = min(low, scores[k])
    for _ in range(HALVINGS):
        middle, count = (low + high) * <float>0.5, 0
        for k from 0 <= k < groups by LANES:
            count += count_bits(vbits_at_least(vload(scores + k), vset(middle)))
        low = middle if count >= wanted else low
        high = high if count >= wanted else middle
    return low


def nearest(
    const float[:, ::1] points,  # in
    const float[::1] origin,  # in
    const float[:, :, ::1] group_panels,  # in
    const float[:, :, ::1] word_panels,  # in: by group, each padded to whole panels
    const Py_ssize_t[::1] bounds,  # in: the column where each group starts, and the last stops
    Py_ssize_t probes,
    int32_t[:, ::1] columns,  # in and out: (points, neighbours), as they were if a point has NaN
):
    cdef Py_ssize_t inputs = points.shape[1], groups = bounds.shape[0] - 1
    cdef Py_ssize_t outputs = group_panels.shape[0] * PANEL
    cdef Py_ssize_t room = min(<Py_ssize_t>BLOCK, points.shape[0])
    cdef float[:, ::1] block = aligned_zeros(room + BLOCK_ROWS, inputs)
    cdef float[:, ::1] scores = aligned_empty(BLOCK_ROWS, outputs)
    cdef float[::1] closeness = aligned_empty(room * columns.shape[1])
    cdef uint16_t[::1] picked = np.empty(groups + RUN, np.uint16)
    # A point's nearest group comes in a round before the others, which then seldom beat it.
    cdef uint16_t[:, :, ::1] members = np.empty((2, groups, room + 32), np.uint16)
    cdef Py_ssize_t[:, ::1] counts = np.empty((2, groups), np.intp)
    cdef Py_ssize_t start, rows, i, d, k, group
    cdef float *row
    cdef float best
    cdef int turn
    with nogil:
        for start from 0 <= start < points.shape[0] by BLOCK:
            rows = min(room, points.shape[0] - start)
            for i in range(rows):
                for d in range(inputs):
                    block[i, d] = points[start + i, d] - origin[d]
            counts[:, :] = 0
            closeness[:] = -INFINITY
            for i in range(rows):
                if i % BLOCK_ROWS == 0:
                    affine_block(&block[i, 0], inputs, &group_panels[0, 0, 0], &scores[0, 0],
                                 outputs)
                row = &scores[i % BLOCK_ROWS, 0]
                best = largest(row, outputs)
                for k in range(select(row, groups, cut_off(row, groups, best, probes), &picked[0])):
                    group = picked[k]
                    turn = row[group] < best
                    members[turn, group, counts[turn, group]] = i
                    counts[turn, group] += 1
            for turn in range(2):
                for group in range(groups):
                    scan(
                        &block[0, 0], inputs, &members[turn, group, 0], counts[turn, group],
                        &word_panels[0, 0, 0], bounds[group], bounds[group + 1],
                        Ranking(columns.shape[1], &closeness[0], &columns[start, 0]),
                    )

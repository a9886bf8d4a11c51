"""Kadane's scan along every band of rows, with one map in each vector lane."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from vocrec.simd.vector cimport *

from vocrec.simd import aligned_zeros

cdef enum:
    BANDS = 4  # scanned together, since each scan waits on its last step


cdef void best_bands(
    const float *above, Py_ssize_t rows, Py_ssize_t length, float *tops, float *bottoms
) noexcept nogil:
    """`above` has rows + 1 lines of `length` floats: each column's sum down to that line."""
    cdef const float *lower[BANDS]
    cdef vec run[BANDS]
    cdef vec peak[BANDS]
    cdef vec upper, best = vset(-INFINITY), best_top = vset(0), best_bottom = vset(1)
    cdef Py_ssize_t top, bottom, at
    cdef int b
    for top in range(rows - 1, -1, -1):  # in this order, a tie goes to the band without empty rows
        for bottom from top + 1 <= bottom <= rows by BANDS:
            for b in range(BANDS):
                lower[b] = above + min(bottom + b, rows) * length
                run[b], peak[b] = vset(0), vset(-INFINITY)
            for at from 0 <= at < length by LANES:
                upper = vload(above + top * length + at)
                for b in range(BANDS):
                    run[b] = vmax(run[b], vset(0)) + (vload(lower[b] + at) - upper)
                    peak[b] = vmax(peak[b], run[b])
            for b in range(BANDS):
                best_top = vif_less(best, peak[b], vset(top), best_top)
                best_bottom = vif_less(best, peak[b], vset(bottom + b), best_bottom)
                best = vmax(best, peak[b])
    vstore(tops, best_top)
    vstore(bottoms, best_bottom)


cdef float best_run(
    const float *upper, const float *lower, Py_ssize_t columns, int32_t *window
) noexcept nogil:
    """Scans one lane of one band again, for the left and right that `best_bands` did not keep."""
    cdef float run = 0, best = -INFINITY
    cdef Py_ssize_t column, left = 0
    for column in range(columns):
        if run <= 0:
            run, left = 0, column
        run += lower[column * LANES] - upper[column * LANES]
        if run > best:
            best, window[0], window[2] = run, left, column + 1
    return best


def search(
    const float[:, :, :] maps,  # in: (rows, columns, maps)
    int32_t[:, :, ::1] windows,  # out: (maps, wanted, 4)
    float[:, ::1] sums,  # out: (maps, wanted)
):
    cdef Py_ssize_t rows = maps.shape[0], columns = maps.shape[1], length = columns * LANES
    cdef float[:, :, ::1] values = aligned_zeros(rows, columns, LANES)
    cdef float[:, ::1] above = aligned_zeros(rows + 1, length)
    cdef float tops[LANES]
    cdef float bottoms[LANES]
    cdef int32_t *window
    cdef Py_ssize_t first, lanes, turn, lane, y, x, at
    with nogil:
        for first from 0 <= first < maps.shape[2] by LANES:
            lanes = min(LANES, maps.shape[2] - first)
            for y in range(rows):
                for x in range(columns):
                    for lane in range(lanes):
                        values[y, x, lane] = maps[y, x, first + lane]
            for turn in range(sums.shape[1]):
                for y in range(rows):
                    for at from 0 <= at < length by LANES:
                        vstore(&above[y + 1, at], vload(&above[y, at]) + vload(&values[y, 0, at]))
                best_bands(&above[0, 0], rows, length, tops, bottoms)
                for lane in range(lanes):
                    window = &windows[first + lane, turn, 0]
                    window[1], window[3] = <int32_t>tops[lane], <int32_t>bottoms[lane]
                    sums[first + lane, turn] = best_run(
                        &above[window[1], lane], &above[window[3], lane], columns, window
                    )
                    for y in range(window[1], window[3]):
                        for x in range(window[0], window[2]):
                            values[y, x, lane] = min(values[y, x, lane], 0)

"""Each lane holds one filter's maps. A row of `levels` is a map's start, rows, columns, stride."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libc.string cimport memset

from vocrec.simd.vector cimport *

from vocrec.simd import aligned_zeros

cdef enum:
    GROUP = 16
    TAPS = 10


cdef inline void best_of_taps(
    const float **taps, Py_ssize_t step, const float *costs, Py_ssize_t count, float *out
) noexcept nogil:
    """out[i] = max over t of taps[t][i·step] − costs[t]."""
    cdef vec best
    cdef Py_ssize_t i, lane
    cdef int t
    for lane from 0 <= lane < GROUP by LANES:
        for i in range(count):
            best = vset(-INFINITY)
            for t in range(TAPS):
                best = vmax(
                    best, vload(taps[t] + i * step * GROUP + lane) - vload(costs + t * GROUP + lane)
                )
            vstore(out + i * GROUP + lane, best)


def transform(
    const float[:, ::1] responses,  # in
    const int32_t[:, ::1] levels,  # in
    const float[:, :, ::1] costs,  # in: (2, TAPS, GROUP), down and across
    float[:, ::1] best,  # out: at i, of the responses from 2i + 1 − TAPS to 2i
    const int32_t[:, ::1] best_levels,  # in
):
    cdef Py_ssize_t k, i, t, row, columns, widest = 0
    for k in range(levels.shape[0]):
        widest = max(widest, levels[k, 2])
    cdef float[:, ::1] zeros = aligned_zeros(widest, GROUP)
    cdef float[:, ::1] line = aligned_zeros(widest + 2 * TAPS, GROUP)
    cdef const float *rows[TAPS]
    cdef const float *shifted[TAPS]
    with nogil:
        for t in range(TAPS):
            shifted[t] = &line[t, 0]
        for k in range(levels.shape[0]):
            columns = levels[k, 2]
            memset(&line[TAPS - 1 + columns, 0], 0, TAPS * GROUP * sizeof(float))
            for i in range(best_levels[k, 1]):
                for t in range(TAPS):
                    row, rows[t] = 2 * i + 1 - TAPS + t, &zeros[0, 0]
                    if 0 <= row < levels[k, 1]:
                        rows[t] = &responses[levels[k, 0] + row * levels[k, 3], 0]
                best_of_taps(rows, 1, &costs[0, 0, 0], columns, &line[TAPS - 1, 0])
                best_of_taps(
                    shifted, 2, &costs[1, 0, 0], best_levels[k, 2],
                    &best[best_levels[k, 0] + i * best_levels[k, 3], 0],
                )


def add(
    const float[:, ::1] values,  # in
    const int32_t[:, ::1] levels,  # in
    const int32_t[:, ::1] targets,  # in: a lane's row of `scores`, and its (y, x) at their (0, 0)
    float[:, ::1] scores,  # in and out: (components, positions)
    const int32_t[:, ::1] score_levels,  # in: start, rows and columns
):
    """A score takes its terms in the order of the filters, however they are grouped."""
    cdef Py_ssize_t k, i, lane, y, x, left
    cdef const float *source
    cdef float *out
    with nogil:
        for k in range(levels.shape[0]):
            for y in range(score_levels[k, 1]):
                for lane in range(targets.shape[0]):
                    i, left = y + targets[lane, 1], targets[lane, 2]
                    if 0 <= i < levels[k, 1]:
                        source = &values[levels[k, 0] + i * levels[k, 3], lane]
                        out = &scores[targets[lane, 0], score_levels[k, 0] + y * score_levels[k, 2]]
                        for x in range(max(0, -left), min(score_levels[k, 2], levels[k, 2] - left)):
                            out[x] += source[(x + left) * GROUP]

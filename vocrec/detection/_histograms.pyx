"""Linear scores of mapped histograms of words, in many windows, from integral images.

The integral images of one run of words stay in the cache, and only the words that a cell holds cost
any arithmetic.
"""

from libc.stdint cimport int32_t, int64_t, uint16_t
from libc.string cimport memset

from vocrec.simd.rows cimport RUN, select
from vocrec.simd.vector cimport *

from vocrec.simd import aligned_zeros

cdef enum:
    WORDS = 64
    WIDTH = 3


cdef inline void integrate(float *sums, Py_ssize_t rows, Py_ssize_t columns) noexcept nogil:
    """In place, on (rows, columns, WORDS) whose first row and column are zeros."""
    cdef Py_ssize_t row, column, k, above = columns * WORDS
    cdef float *here
    for row in range(1, rows):
        for column in range(1, columns):
            here = sums + (row * columns + column) * WORDS
            for k from 0 <= k < WORDS by LANES:
                vstore(here + k, vload(here + k) + vload(here + k - WORDS)
                       + vload(here + k - above) - vload(here + k - above - WORDS))


cdef inline void add_terms(
    const uint16_t *present, Py_ssize_t held, const float *counts, const float *of_counts,
    const float *turn, const float *weights, Py_ssize_t stride, int width, float *scores,
) noexcept nogil:
    """Those of one cell's words, to `width` vectors of scores. Call it with a constant width."""
    cdef vec sums[3][WIDTH]
    cdef float factors[3]
    cdef const float *mapped
    cdef const float *own
    cdef Py_ssize_t k
    cdef int value, v
    for value in range(3):
        for v in range(width):
            sums[value][v] = vset(0)
    for k in range(held):
        mapped, own = of_counts + 3 * <int>counts[present[k]], weights + 3 * stride * present[k]
        factors[0] = mapped[0]
        factors[1] = mapped[1] * turn[1] - mapped[2] * turn[2]
        factors[2] = mapped[1] * turn[2] + mapped[2] * turn[1]
        for value in range(3):
            for v in range(width):
                sums[value][v] = vfma(
                    vset(factors[value]), vload(own + value * stride + v * LANES), sums[value][v]
                )
    for v in range(width):
        sums[1][v] += sums[2][v] + vload(scores + v * LANES)
        vstore(scores + v * LANES, vfma(vset(turn[0]), sums[0][v], sums[1][v]))


def add_scores(
    const int64_t[::1] starts,  # in: (words + 1,), where each word's points start
    const int32_t[::1] places,  # in: each point's tile, as its lower right corner
    Py_ssize_t rows, Py_ssize_t columns,  # of the lattice's lines
    const int32_t[:, :, ::1] corners,  # in: (cells, windows, 4), clockwise from the top left
    const float[:, ::1] of_counts,  # in: the three values that each count is mapped to
    const float[:, :, ::1] turns,  # in: (cells, windows, 3), which make those a share's
    const float[:, :, :, :] weights,  # in: (cells, words, 3, padded outputs), a cell contiguous
    Py_ssize_t outputs,
    float[:, ::1] scores,  # in and out: (windows, padded outputs)
):
    cdef float[::1] integral = aligned_zeros(rows * columns * WORDS)
    cdef float *sums = &integral[0]
    cdef float counts[WORDS]
    cdef uint16_t present[WORDS + RUN]
    cdef const int32_t *corner
    cdef const float *own
    cdef const float *turn
    cdef Py_ssize_t first, word, point, cell, window, k, held, at
    cdef Py_ssize_t words = starts.shape[0] - 1, stride = weights.shape[3]
    with nogil:
        for first from 0 <= first < words by WORDS:
            memset(sums, 0, integral.shape[0] * sizeof(float))
            for word in range(first, min(first + WORDS, words)):
                for point in range(starts[word], starts[word + 1]):
                    sums[<Py_ssize_t>places[point] * WORDS + word - first] += 1
            integrate(sums, rows, columns)
            for cell in range(corners.shape[0]):
                for window in range(corners.shape[1]):
                    corner, turn = &corners[cell, window, 0], &turns[cell, window, 0]
                    for k from 0 <= k < WORDS by LANES:
                        vstore(counts + k, vload(sums + corner[0] * WORDS + k)
                               - vload(sums + corner[1] * WORDS + k)
                               + vload(sums + corner[2] * WORDS + k)
                               - vload(sums + corner[3] * WORDS + k))
                    held = select(counts, WORDS, 0.5, present)
                    own, at = &weights[cell, first, 0, 0], 0
                    while held and at < outputs:
                        if at + (WIDTH - 1) * LANES < outputs:
                            add_terms(present, held, counts, &of_counts[0, 0], turn, own + at,
                                      stride, WIDTH, &scores[window, at])
                            at += WIDTH * LANES
                        else:
                            add_terms(present, held, counts, &of_counts[0, 0], turn, own + at,
                                      stride, 1, &scores[window, at])
                            at += LANES

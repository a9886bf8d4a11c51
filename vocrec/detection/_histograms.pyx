"""Linear scores of mapped histograms of words, in many windows, from integral images.

The integral images of one run of words stay in the cache, and only the words that a cell holds cost
any arithmetic.
"""

from libc.stdint cimport int32_t, int64_t, uint16_t
from libc.string cimport memset

from vocrec.simd.rows cimport RUN, select, weighted_sum
from vocrec.simd.vector cimport *

from vocrec.simd import aligned_zeros

cdef enum:
    WORDS = 128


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


def add_scores(
    const int64_t[::1] starts,  # in: (words + 1,), where each word's points start
    const int32_t[::1] places,  # in: each point's tile, as its lower right corner
    Py_ssize_t rows, Py_ssize_t columns,  # of the lattice's lines
    const int32_t[:, :, ::1] corners,  # in: (cells, windows, 4), clockwise from the top left
    const float[:, ::1] of_counts,  # in: the three values that each count is mapped to
    const float[:, :, ::1] turns,  # in: (cells, windows, 3), which make those a share's
    const float[:, :, :, :] weights,  # in: (cells, words, 3, padded outputs)
    float[:, ::1] scores,  # in and out: (windows, padded outputs)
):
    cdef float[::1] integral = aligned_zeros(rows * columns * WORDS)
    cdef float *sums = &integral[0]
    cdef float counts[WORDS]
    cdef uint16_t present[WORDS + RUN]
    cdef const float *terms[3 * WORDS + 1]
    cdef float factors[3 * WORDS + 1]
    cdef const int32_t *corner
    cdef const float *mapped
    cdef const float *turn
    cdef Py_ssize_t first, word, point, cell, window, k, held, words = starts.shape[0] - 1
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
                    for k in range(held):
                        mapped, word = &of_counts[<int>counts[present[k]], 0], first + present[k]
                        factors[3 * k] = mapped[0] * turn[0]
                        factors[3 * k + 1] = mapped[1] * turn[1] - mapped[2] * turn[2]
                        factors[3 * k + 2] = mapped[1] * turn[2] + mapped[2] * turn[1]
                        terms[3 * k] = &weights[cell, word, 0, 0]
                        terms[3 * k + 1] = &weights[cell, word, 1, 0]
                        terms[3 * k + 2] = &weights[cell, word, 2, 0]
                    terms[3 * held], factors[3 * held] = &scores[window, 0], 1
                    weighted_sum(terms, factors, 3 * held + 1, scores.shape[1], &scores[window, 0])

"""Sparse GMM posteriors. The dense scores of a block of points never leave the cache."""

from libc.math cimport M_LN2, log2
from libc.stdint cimport uint16_t

from vocrec.simd.affine cimport BLOCK_ROWS, PANEL, affine_block
from vocrec.simd.rows cimport RUN, largest, select
from vocrec.simd.vector cimport *

import numpy as np

from vocrec.simd import aligned_zeros


cdef inline float exponentiate(float *scores, Py_ssize_t length, float best) noexcept nogil:
    """Replaces scores by 2^(score - best), and returns their sum."""
    cdef vec power, total = vset(0)
    cdef Py_ssize_t k
    for k from 0 <= k < length by LANES:
        # The floor keeps later products clear of subnormal numbers, which are slow.
        power = vexp2(vmax(vset(-80), vload(scores + k) - vset(best)))
        vstore(scores + k, power)
        total += power
    return vsum(total)


cdef inline void keep(
    const float *odds, const uint16_t *picked, Py_ssize_t count, uint16_t *words, float *weights
) noexcept nogil:
    """Copies the picked words, with their odds scaled to sum to 1."""
    cdef Py_ssize_t k
    cdef float total = 0
    for k in range(count):
        total += odds[picked[k]]
    total = 1 / total
    for k in range(count):
        words[k], weights[k] = picked[k], odds[picked[k]] * total


def posteriors(
    const float[:, ::1] points,  # in
    const float[::1] centre,  # in
    const float[:, :, ::1] panels,  # in
    Py_ssize_t size, float min_posterior, Py_ssize_t room,
    uint16_t[::1] counts,  # out
    uint16_t[::1] words,  # out, with `room` for each point
    float[::1] weights,  # out, likewise
):
    cdef Py_ssize_t dimensions = points.shape[1], outputs = panels.shape[0] * PANEL
    cdef float[:, ::1] block = aligned_zeros(BLOCK_ROWS, 2 * dimensions)
    cdef float[:, ::1] scores = aligned_zeros(BLOCK_ROWS, outputs)
    cdef uint16_t[:, ::1] picked = np.empty((BLOCK_ROWS, size + RUN), np.uint16)
    cdef float[BLOCK_ROWS] best, total
    cdef Py_ssize_t start, rows, i, d, pairs = 0
    cdef double product, likelihood = 0
    cdef float x, least
    with nogil:
        for start from 0 <= start < points.shape[0] by BLOCK_ROWS:
            rows = min(<Py_ssize_t>BLOCK_ROWS, points.shape[0] - start)
            for i in range(rows):
                for d in range(dimensions):
                    x = points[start + i, d] - centre[d]
                    block[i, d], block[i, dimensions + d] = x, x * x
            affine_block(&block[0, 0], 2 * dimensions, &panels[0, 0, 0], &scores[0, 0], outputs)
            # A loop for each step lets the processor overlap the points.
            for i in range(rows):
                best[i] = largest(&scores[i, 0], outputs)
            product = 1  # one logarithm a block; 48 totals below 2^16 cannot overflow
            for i in range(rows):
                total[i] = exponentiate(&scores[i, 0], outputs, best[i])
                likelihood += best[i]
                product *= total[i]
                if start + BLOCK_ROWS + i < points.shape[0]:
                    prefetch(&points[start + BLOCK_ROWS + i, 0], dimensions)
            likelihood += log2(product)
            for i in range(rows):
                least = min(min_posterior * total[i], <float>1)
                counts[start + i] = min(room, select(&scores[i, 0], size, least, &picked[i, 0]))
            for i in range(rows):
                keep(&scores[i, 0], &picked[i, 0], counts[start + i], &words[pairs], &weights[pairs])
                pairs += counts[start + i]
    return pairs, likelihood * M_LN2

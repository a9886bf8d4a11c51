"""Σγ, Σγ(x - μ) and Σγ(x - μ)² for each atom and word, from sparse codes."""

from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memcpy

from vocrec.simd.vector cimport *

from vocrec.simd import aligned_zeros

cdef enum:
    LOOK_AHEAD = 8


def accumulate(
    const float[:, ::1] points,  # in
    const uint16_t[::1] pair_counts,  # in
    const uint16_t[::1] words,  # in
    const float[::1] weights,  # in
    const int32_t[::1] atoms,  # in
    const float[:, ::1] means,  # in, with rows padded to whole vectors
    double[:, ::1] counts,  # in and out: (atoms, words)
    float[:, :, :, ::1] sums,  # in and out: (atoms, words, 2, padded dimensions)
):
    cdef Py_ssize_t dimensions = points.shape[1], length = means.shape[1]
    cdef float[::1] padded_point = aligned_zeros(length)
    cdef const float *point
    cdef const float *mean
    cdef float *first
    cdef vec weight, residual, weighted
    cdef Py_ssize_t i, d, word, _, pair = 0
    with nogil:
        for i in range(points.shape[0]):
            point = &points[i, 0]
            if i + LOOK_AHEAD < points.shape[0]:
                prefetch(&points[i + LOOK_AHEAD, 0], dimensions)
            if length > dimensions:
                point = <float *>memcpy(&padded_point[0], point, dimensions * sizeof(float))
            for _ in range(pair_counts[i]):
                word, weight = words[pair], vset(weights[pair])
                counts[atoms[i], word] += weights[pair]
                mean, first = &means[word, 0], &sums[atoms[i], word, 0, 0]
                for d from 0 <= d < length by LANES:
                    residual = vload(point + d) - vload(mean + d)
                    weighted = weight * residual
                    vstore(first + d, vload(first + d) + weighted)
                    vstore(first + length + d, vfma(weighted, residual, vload(first + length + d)))
                pair += 1

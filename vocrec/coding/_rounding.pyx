"""Points as whole steps from the mean of their first word, and back."""

from libc.stdint cimport int8_t, uint16_t

from vocrec.simd.vector cimport *


def to_steps(
    const float[:, ::1] points,  # in
    const uint16_t[::1] words,  # in: one for each point
    const float[:, ::1] means,  # in
    const float[:, ::1] per_unit,  # in: the steps in a length of 1, for each word and dimension
    int8_t[:, ::1] rounded,  # out
):
    cdef Py_ssize_t i, d, dimensions = points.shape[1]
    cdef const float *point
    cdef const float *mean
    cdef const float *scale
    cdef int8_t *out
    cdef int whole
    with nogil:
        for i in range(points.shape[0]):
            point, out = &points[i, 0], &rounded[i, 0]
            mean, scale = &means[words[i], 0], &per_unit[words[i], 0]
            for d in range(dimensions):
                whole = <int>((point[d] - mean[d]) * scale[d] + <float>128.5)
                out[d] = min(max(whole, 0), 255) - 128


def from_steps(
    const int8_t[:, ::1] rounded,  # in
    const uint16_t[::1] words,  # in: one for each point
    const float[:, ::1] means,  # in
    const float[:, ::1] steps,  # in: for each word and dimension
    float[:, ::1] points,  # out
):
    cdef Py_ssize_t i, d, dimensions = points.shape[1], whole = dimensions // LANES * LANES
    cdef const int8_t *row
    cdef const float *mean
    cdef const float *step
    cdef float *out
    with nogil:
        for i in range(points.shape[0]):
            row, out = &rounded[i, 0], &points[i, 0]
            mean, step = &means[words[i], 0], &steps[words[i], 0]
            for d from 0 <= d < whole by LANES:
                vstore(out + d, vload_signed_bytes(row + d) * vload(step + d) + vload(mean + d))
            for d in range(whole, dimensions):
                out[d] = row[d] * step[d] + mean[d]

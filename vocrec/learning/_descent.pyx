"""One sweep of dual coordinate descent (Hsieh et al. 2008) over rows of bytes."""

from libc.math cimport fabs
from libc.stdint cimport int8_t, int64_t

from vocrec.simd.rows cimport dot_bytes
from vocrec.simd.vector cimport *


def sweep(
    const int8_t[:, ::1] rows,  # in
    const float[::1] scales,  # in: a sample is its row times its scale, and then a 1
    const float[::1] squares,  # in: each sample's squared length
    const float[::1] targets,  # in
    const float[::1] lower,  # in: bounds on the coefficients
    const float[::1] upper,  # in
    float ridge,
    const int64_t[::1] order,  # in: the samples to visit
    float[::1] coefficients,  # in and out
    float[::1] weights,  # in and out: Σ coefficient · sample
    float[::1] scores,  # out: of each visited sample, when it was visited
):
    """Returns the largest change that it made to a sample's own score."""
    cdef Py_ssize_t turn, i, at, length = rows.shape[1]
    cdef const int8_t *row
    cdef float *w = &weights[0]
    cdef float wanted, change, largest = 0
    cdef vec step
    with nogil:
        for turn in range(order.shape[0]):
            i = order[turn]
            row = &rows[i, 0]
            scores[i] = scales[i] * dot_bytes(row, w, length) + w[length]
            change = (targets[i] - scores[i] - ridge * coefficients[i]) / (squares[i] + ridge)
            wanted = min(max(coefficients[i] + change, lower[i]), upper[i])
            change, coefficients[i] = wanted - coefficients[i], wanted
            if change:
                largest, step = max(largest, fabs(change) * squares[i]), vset(change * scales[i])
                for at from 0 <= at < length by LANES:
                    vstore(w + at, vfma(step, vload_signed_bytes(row + at), vload(w + at)))
                w[length] += change
    return largest

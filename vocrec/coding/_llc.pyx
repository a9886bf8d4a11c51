"""LLC's weights: for each point, a small positive definite system, solved by elimination."""

from libc.stdint cimport uint16_t
from libc.string cimport memcpy

from vocrec.simd.vector cimport *

from vocrec.simd import aligned_zeros

cdef enum:
    LOOK_AHEAD = 4


cdef inline float dot(const float *a, const float *b, Py_ssize_t length) noexcept nogil:
    cdef vec total = vset(0)
    cdef Py_ssize_t d
    for d from 0 <= d < length by LANES:
        total = vfma(vload(a + d), vload(b + d), total)
    return vsum(total)


cdef inline void solve_lanes(
    float *matrices, Py_ssize_t size, float ridge, float *out
) noexcept nogil:
    """One point in each lane: out ∝ (C + ridge·trace(C)·I)⁻¹·1, from C's upper triangle."""
    cdef Py_ssize_t i, j, k, at, row = size * LANES
    cdef vec factor, value, total = vset(1e-20)
    for i in range(size):
        total += vload(matrices + i * (row + LANES))
    for i in range(size):
        for j in range(i, size):
            value = vload(matrices + i * row + j * LANES) / total
            vstore(matrices + i * row + j * LANES, value + vset(ridge if i == j else 0))
        vstore(out + i * LANES, vset(1))
    for i in range(size):
        for j in range(i + 1, size):
            factor = vload(matrices + i * row + j * LANES) / vload(matrices + i * (row + LANES))
            for k in range(j, size):
                at = k * LANES
                value = vload(matrices + j * row + at) - factor * vload(matrices + i * row + at)
                vstore(matrices + j * row + at, value)
            vstore(out + j * LANES, vload(out + j * LANES) - factor * vload(out + i * LANES))
    total = vset(0)
    for i in reversed(range(size)):
        value = vload(out + i * LANES)
        for j in range(i + 1, size):
            value -= vload(matrices + i * row + j * LANES) * vload(out + j * LANES)
        value /= vload(matrices + i * (row + LANES))
        vstore(out + i * LANES, value)
        total += value
    for i in range(size):
        vstore(out + i * LANES, vload(out + i * LANES) / total)


def reconstruct(
    const float[:, ::1] points,  # in
    const float[:, ::1] words,  # in, with rows padded to whole vectors
    const uint16_t[:, ::1] neighbours,  # in
    float ridge,
    float[:, ::1] weights,  # out: (points, neighbours)
):
    cdef Py_ssize_t size = neighbours.shape[1], length = words.shape[1]
    cdef float[::1] point = aligned_zeros(length)
    cdef float[:, ::1] offsets = aligned_zeros(size, length), solved = aligned_zeros(size, LANES)
    cdef float[:, :, ::1] matrices = aligned_zeros(size, size, LANES)
    cdef Py_ssize_t start, lane, at, i, j, d, last = points.shape[0] - 1
    cdef const float *word
    with nogil:
        for start from 0 <= start <= last by LANES:
            for lane in range(LANES):
                at = min(start + lane, last)
                memcpy(&point[0], &points[at, 0], points.shape[1] * sizeof(float))
                for i in range(size):
                    prefetch(&words[neighbours[min(at + LOOK_AHEAD, last), i], 0], length)
                    word = &words[neighbours[at, i], 0]
                    for d from 0 <= d < length by LANES:
                        vstore(&offsets[i, d], vload(word + d) - vload(&point[d]))
                    for j in range(i + 1):
                        matrices[j, i, lane] = dot(&offsets[j, 0], &offsets[i, 0], length)
            solve_lanes(&matrices[0, 0, 0], size, ridge, &solved[0, 0])
            for lane in range(min(<Py_ssize_t>LANES, last + 1 - start)):
                for i in range(size):
                    weights[start + lane, i] = solved[i, lane]

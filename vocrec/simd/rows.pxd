"""Loops over rows of floats that are padded to whole vectors."""

from libc.math cimport INFINITY
from libc.stdint cimport int8_t, uint16_t, uint64_t

from vocrec.simd.vector cimport *

cdef enum:
    RUN = 4
    UNROLL = 4


cdef inline float largest(const float *scores, Py_ssize_t length) noexcept nogil:
    cdef vec best = vset(-INFINITY)
    cdef Py_ssize_t k
    for k from 0 <= k < length by LANES:
        best = vmax(best, vload(scores + k))
    return vlargest(best)


cdef inline Py_ssize_t position_of(const float *scores, float best) noexcept nogil:
    """Of the first score that is at least `best`. There must be one."""
    cdef Py_ssize_t k = 0
    while not vbits_at_least(vload(scores + k), vset(best)):
        k += LANES
    return k + lowest_bit(vbits_at_least(vload(scores + k), vset(best)))


cdef inline Py_ssize_t select(
    const float *scores, Py_ssize_t size, float least, uint16_t *picked
) noexcept nogil:
    """Lists where `scores` are at least `least`, and returns how many. It scribbles on RUN more."""
    cdef Py_ssize_t start, k, at, count = 0
    cdef uint64_t chosen, last_bit = 1ULL << 63
    for start in range(0, size, 64):
        chosen = 0
        for k from 0 <= k < min(64, size - start) by LANES:
            chosen |= vbits_at_least(vload(scores + start + k), vset(least)) << k
        chosen &= ~0ULL >> max(0, start + 64 - size)
        at = count
        count += count_bits(chosen)
        while True:  # a fixed run, of which the surplus is overwritten, spares a wrong branch
            for k in range(RUN):
                picked[at + k] = start + lowest_bit(chosen | last_bit)
                chosen &= chosen - 1
            at += RUN
            if not chosen:
                break
    return count


cdef inline void weighted_vectors(
    const float **rows, const float *weights, Py_ssize_t taps, Py_ssize_t at, int count, float *out
) noexcept nogil:
    cdef vec sums[UNROLL]
    cdef Py_ssize_t t
    cdef int v
    for v in range(count):
        sums[v] = vset(0)
    for t in range(taps):
        for v in range(count):
            sums[v] += vset(weights[t]) * vload(rows[t] + at + v * LANES)
    for v in range(count):
        vstore(out + at + v * LANES, sums[v])


cdef inline void weighted_sum(
    const float **rows, const float *weights, Py_ssize_t taps, Py_ssize_t length, float *out
) noexcept nogil:
    """out = Σ weights[t]·rows[t], in whole vectors."""
    cdef Py_ssize_t at = 0
    while at + UNROLL * LANES <= length:
        weighted_vectors(rows, weights, taps, at, UNROLL, out)
        at += UNROLL * LANES
    while at < length:
        weighted_vectors(rows, weights, taps, at, 1, out)
        at += LANES


cdef inline float dot_bytes(
    const int8_t *row, const float *weights, Py_ssize_t length
) noexcept nogil:
    """UNROLL whole vectors must divide `length`."""
    cdef vec sums[UNROLL]
    cdef Py_ssize_t at, k
    cdef int s
    for s in range(UNROLL):
        sums[s] = vset(0)
    for at from 0 <= at < length by UNROLL * LANES:
        for s in range(UNROLL):
            k = at + s * LANES
            sums[s] = vfma(vload_signed_bytes(row + k), vload(weights + k), sums[s])
    return vsum((sums[0] + sums[1]) + (sums[2] + sums[3]))

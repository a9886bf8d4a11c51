"""Between float32 and the bits of float16. The rows of each array are contiguous."""

from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memset

from vocrec.simd.vector cimport *


def narrow(const float[::1] floats, uint16_t[::1] halves):  # in, out
    cdef Py_ssize_t at, rest = floats.shape[0] % LANES, whole = floats.shape[0] - rest
    cdef float last[LANES]
    cdef uint16_t made[LANES]
    with nogil:
        for at from 0 <= at < whole by LANES:
            vstore_halves(&halves[at], vload(&floats[at]))
        vstore(last, vset(0))
        memcpy(last, &floats[whole], rest * sizeof(float))
        vstore_halves(made, vload(last))
        memcpy(&halves[whole], made, rest * sizeof(uint16_t))


def widen(const uint16_t[:, :] halves, float[:, :] floats):  # in, out
    cdef Py_ssize_t row, at, rest = halves.shape[1] % LANES, whole = halves.shape[1] - rest
    cdef const uint16_t *source
    cdef float *out
    cdef uint16_t last[LANES]
    cdef float made[LANES]
    with nogil:
        memset(last, 0, sizeof(last))
        for row in range(halves.shape[0]):
            source, out = &halves[row, 0], &floats[row, 0]
            for at from 0 <= at < whole by LANES:
                vstore(out + at, vload_halves(source + at))
            memcpy(last, source + whole, rest * sizeof(uint16_t))
            vstore(made, vload_halves(last))
            memcpy(out + whole, made, rest * sizeof(float))

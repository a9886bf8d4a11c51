"""The 31 values of a HOG cell, from a histogram of 32 floats: 18 orientations, and then 9."""

from libc.stdint cimport uint8_t

from vocrec.simd.vector cimport *

cdef extern from *:
    "static const float IS_SIGNED[32] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};"
    const float IS_SIGNED[32]

cdef enum:
    HOG_VECTORS = 32 // LANES


cdef inline void fold_cell(float *cell) noexcept nogil:
    """Adds up opposite orientations. Votes in a 19th bin, for a whole turn, go to the first."""
    cdef int o
    cell[0] += cell[18]
    for o in range(9):
        cell[18 + o] = cell[o] + cell[9 + o]


cdef inline float cell_energy(const float *cell) noexcept nogil:
    """Of the 9 orientations without sign."""
    cdef vec values, total = vset(0)
    cdef int at
    for at from 16 <= at < 32 by LANES:
        values = vload(cell + at)
        total += values * values * (vset(1) - vload(IS_SIGNED + at))
    return vsum(total)


cdef inline void normalise_cell(
    const float *cell, const float *upper, const float *lower, Py_ssize_t reach, float one,
    bint signed_texture, uint8_t *out,
) noexcept nogil:
    """The factors of its four blocks are at 0 and `reach` in `upper` and `lower`.

    The last four values sum the 18 orientations, or else the 9.
    """
    cdef vec totals[HOG_VECTORS]
    cdef vec factor, clipped, texture, is_signed
    cdef float textures[4]
    cdef int v, block
    for v in range(HOG_VECTORS):
        totals[v] = vset(0)
    for block in range(4):
        factor, texture = vset((upper if block < 2 else lower)[block % 2 * reach]), vset(0)
        for v in range(HOG_VECTORS):
            clipped = vmin(vload(cell + v * LANES) * factor, vset(0.2))
            totals[v] += clipped
            is_signed = vload(IS_SIGNED + v * LANES)
            texture += clipped * (is_signed if signed_texture else vset(1) - is_signed)
        textures[block] = vsum(texture) * (one * <float>(120.68 / 512))  # 1/√18
    for v in range(HOG_VECTORS):
        vstore_bytes(out + v * LANES, totals[v] * vset(one / 2) + vset(0.5))
    for block in range(4):
        out[27 + block] = <uint8_t>min(textures[block] + <float>0.5, <float>255)

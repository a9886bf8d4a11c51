"""The product x·W + b on a block of rows that stays in the cache for the step after it.

W and b come from `vocrec.simd.pack_affine`: panels of PANEL columns, each holding the bias and
then the rows of W.
"""

from vocrec.simd.vector cimport LANES, TILE_WIDTH, vec, vfma, vload, vset, vstore

cdef enum:
    PANEL = 16
    TILE_ROWS = 6
    BLOCK_ROWS = 48


cdef inline void affine_tile(
    const float **x, Py_ssize_t inputs, const float *panels, Py_ssize_t column, int width,
    float *out, Py_ssize_t outputs,
) noexcept nogil:
    """TILE_ROWS rows by `width` vectors, summed in registers. Call it with a constant width."""
    cdef vec sums[TILE_ROWS][TILE_WIDTH]
    cdef const float *weights[TILE_WIDTH]
    cdef vec value
    cdef Py_ssize_t k, at
    cdef int r, c
    for c in range(width):
        at = column + c * LANES
        weights[c] = panels + at // PANEL * (inputs + 1) * PANEL + at % PANEL
        for r in range(TILE_ROWS):
            sums[r][c] = vload(weights[c])
    for k in range(inputs):
        for r in range(TILE_ROWS):
            value = vset(x[r][k])
            for c in range(width):
                sums[r][c] = vfma(value, vload(weights[c] + (k + 1) * PANEL), sums[r][c])
    for r in range(TILE_ROWS):
        for c in range(width):
            vstore(out + r * outputs + c * LANES, sums[r][c])


cdef inline void affine_block(
    const float *x, Py_ssize_t inputs, const float *panels, float *out, Py_ssize_t outputs,
) noexcept nogil:
    """x (BLOCK_ROWS, inputs) in, out (BLOCK_ROWS, outputs) out; PANEL divides `outputs`."""
    cdef const float *rows[TILE_ROWS]
    cdef float *corner
    cdef Py_ssize_t tile, r, column = 0
    cdef bint wide
    while column < outputs:
        wide = column + TILE_WIDTH * LANES <= outputs
        for tile in range(BLOCK_ROWS // TILE_ROWS):
            for r in range(TILE_ROWS):
                rows[r] = x + (tile * TILE_ROWS + r) * inputs
            corner = out + tile * TILE_ROWS * outputs + column
            if wide:
                affine_tile(rows, inputs, panels, column, TILE_WIDTH, corner, outputs)
            else:
                affine_tile(rows, inputs, panels, column, 1, corner, outputs)
        column += TILE_WIDTH * LANES if wide else LANES

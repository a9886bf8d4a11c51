"""Additive kernels between two sets of rows, summed in registers, a tile of pairs at a time."""

from vocrec.simd.vector cimport *

cdef enum:
    ROWS = 3
    COLUMNS = TILE_WIDTH
    DEPTH = 512  # values of a row that are used while a tile's rows stay in the first cache


cdef inline vec term(vec a, vec b, vec total, bint is_intersection) noexcept nogil:
    if is_intersection:  # sign(b) times a, held within ±|b|
        return vfma(vmin(vmax(a, -vabs(b)), vabs(b)), vsign(b), total)
    return total + (a + a) * b / (vabs(a) + (vabs(b) + vset(1e-30)))


cdef inline void add_pairs(
    const float[:, ::1] left, const float[:, ::1] right, bint is_intersection, float[:, ::1] out
) noexcept nogil:
    cdef vec sums[ROWS][COLUMNS]
    cdef const float *a[ROWS]
    cdef const float *b[COLUMNS]
    cdef Py_ssize_t start, i, j, d, r, c, rows = left.shape[0], columns = right.shape[0]
    for start from 0 <= start < left.shape[1] by DEPTH:
        for i from 0 <= i < rows by ROWS:
            for j from 0 <= j < columns by COLUMNS:
                for r in range(ROWS):
                    a[r] = &left[min(i + r, rows - 1), 0]
                    for c in range(COLUMNS):
                        b[c], sums[r][c] = &right[min(j + c, columns - 1), 0], vset(0)
                for d from start <= d < min(start + DEPTH, left.shape[1]) by LANES:
                    for c in range(COLUMNS):
                        for r in range(ROWS):
                            sums[r][c] = term(
                                vload(a[r] + d), vload(b[c] + d), sums[r][c], is_intersection
                            )
                for r in range(ROWS):
                    for c in range(COLUMNS):
                        if i + r < rows and j + c < columns:
                            out[i + r, j + c] += vsum(sums[r][c])


def chi_squared(const float[:, ::1] left, const float[:, ::1] right, float[:, ::1] out):
    """Adds Σ 2ab/(|a| + |b|) to `out`. Rows are padded to whole vectors."""
    with nogil:
        add_pairs(left, right, False, out)


def intersection(const float[:, ::1] left, const float[:, ::1] right, float[:, ::1] out):
    """Adds Σ sign(ab)·min(|a|, |b|) to `out`. Rows are padded to whole vectors."""
    with nogil:
        add_pairs(left, right, True, out)

"""Square-rooted sums over rectangles, from the integral image of one word at a time.

Each function also adds up every rectangle's squared length, in `squares`: (cells, windows).
"""

include "pairs.pxi"


@cython.final
cdef class Integral:
    """It has only the lattice lines that some rectangle needs."""

    cdef Pointwise vectors
    cdef const int32_t[::1] row_of, column_of  # for each tile: the last line before it
    cdef const int32_t[:, :, ::1] corners  # (cells, windows, 4): nodes, clockwise from top left
    cdef float[:, ::1] sums, column_sums
    cdef int32_t[::1] counts, column_counts
    cdef Py_ssize_t rows, columns, stride

    def __init__(self, pairs, layout):
        self.vectors = Pointwise(pairs)
        self.row_of, self.column_of, self.corners, self.rows, self.columns = layout
        self.stride = self.vectors.stride
        self.sums = aligned_zeros(self.rows * self.columns, self.stride)
        self.column_sums = aligned_zeros(self.columns + 1, self.stride)
        self.counts = np.zeros(self.rows * self.columns, np.int32)
        self.column_counts = np.zeros(self.columns, np.int32)

    cdef bint build(self, Py_ssize_t word) noexcept nogil:
        """Returns whether the word has any point."""
        cdef Py_ssize_t pair = self.vectors.starts[word], end = self.vectors.starts[word + 1]
        cdef Py_ssize_t row, column, at, stride = self.stride, columns = self.columns
        cdef const float *above = &self.column_sums[0, 0]
        cdef float *sums
        cdef int32_t *counts
        cdef int32_t count
        if pair == end:
            return False
        memset(&self.column_sums[0, 0], 0, columns * stride * sizeof(float))
        memset(&self.column_counts[0], 0, columns * sizeof(int32_t))
        for row in range(1, self.rows):
            while pair < end and self.row_of[self.vectors.tiles[pair]] < row:
                column = self.column_of[self.vectors.tiles[pair]]
                self.vectors.add(word, pair, &self.column_sums[column, 0])
                self.column_counts[column] += 1
                pair += 1
            sums, counts, count = &self.sums[row * columns, 0], &self.counts[row * columns], 0
            for at from 0 <= at < (columns - 1) * stride by LANES:
                vstore(sums + stride + at, vload(sums + at) + vload(above + at))
            for column in range(1, columns):
                count += self.column_counts[column - 1]
                counts[column] = count
        return True

    cdef inline bint holds(self, Py_ssize_t cell, Py_ssize_t window) noexcept nogil:
        """Counting tells an empty rectangle exactly, where the sums would leave rounding."""
        cdef const int32_t *at = &self.corners[cell, window, 0]
        return self.counts[at[2]] - self.counts[at[3]] != self.counts[at[1]] - self.counts[at[0]]

    cdef inline float roots(self, Py_ssize_t cell, Py_ssize_t window, float *out) noexcept nogil:
        """Writes sign(s)·√|s| of the rectangle's sums s, and returns its squared length."""
        cdef const int32_t *at = &self.corners[cell, window, 0]
        cdef const float *a = &self.sums[at[0], 0]
        cdef const float *b = &self.sums[at[1], 0]
        cdef const float *c = &self.sums[at[2], 0]
        cdef const float *d = &self.sums[at[3], 0]
        cdef vec value, total = vset(0)
        cdef Py_ssize_t k, stride = self.stride
        for k from 0 <= k < stride by LANES:
            value = (vload(c + k) - vload(d + k)) - (vload(b + k) - vload(a + k))
            total += vabs(value)
            vstore(out + k, vsign(value) * vsqrt(vabs(value)))
        return vsum(total)


def write_roots(
    pairs, layout,  # in
    float[:, ::1] squares,  # in and out
    float[:, :, :, :] out,  # out: (windows, cells, words, values), with adjacent values; zeroed
):
    cdef Integral integral = Integral(pairs, layout)
    cdef float[::1] row = aligned_zeros(integral.stride)
    cdef Py_ssize_t word, cell, window
    with nogil:
        for word in range(integral.vectors.words):
            if not integral.build(word):
                continue
            for cell in range(squares.shape[0]):
                for window in range(squares.shape[1]):
                    if integral.holds(cell, window):
                        squares[cell, window] += integral.roots(cell, window, &row[0])
                        memcpy(&out[window, cell, word, 0], &row[0], out.shape[3] * sizeof(float))


def add_all_scores(
    pairs, layout,  # in
    float[:, ::1] squares,  # in and out
    const float[:, :, :, :, ::1] panels,  # in: for each word and cell, as in vocrec.simd.affine
    float[:, :, ::1] scores,  # in and out: (cells, windows, padded outputs)
):
    cdef Integral integral = Integral(pairs, layout)
    cdef Products products = Products(integral.vectors, scores.shape[2])
    cdef Py_ssize_t word, cell, window
    cdef float *row
    with nogil:
        for word in range(integral.vectors.words):
            if not integral.build(word):
                continue
            for cell in range(squares.shape[0]):
                products.panels = &panels[word, cell, 0, 0, 0]
                for window in range(squares.shape[1]):
                    if integral.holds(cell, window):
                        row = products.next_row(&scores[cell, window, 0])
                        squares[cell, window] += integral.roots(cell, window, row)
                products.flush()


def add_own_scores(
    pairs, layout,  # in
    float[:, ::1] squares,  # in and out
    const float[:, :, :, ::1] weights,  # in: (words, cells, outputs, padded values)
    const int32_t[::1] outputs,  # in: the one that each window wants
    float[:, ::1] scores,  # in and out: (cells, windows)
):
    cdef Integral integral = Integral(pairs, layout)
    cdef float[::1] row = aligned_zeros(integral.stride)
    cdef const float *own
    cdef Py_ssize_t word, cell, window, k
    cdef vec total
    with nogil:
        for word in range(integral.vectors.words):
            if not integral.build(word):
                continue
            for cell in range(squares.shape[0]):
                for window in range(squares.shape[1]):
                    if integral.holds(cell, window):
                        squares[cell, window] += integral.roots(cell, window, &row[0])
                        own, total = &weights[word, cell, outputs[window], 0], vset(0)
                        for k from 0 <= k < row.shape[0] by LANES:
                            total = vfma(vload(&row[k]), vload(own + k), total)
                        scores[cell, window] += vsum(total)

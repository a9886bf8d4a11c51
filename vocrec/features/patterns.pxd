"""Local binary patterns, as `vocrec.features.lbp` defines them."""

from libc.stdint cimport uint8_t


cdef inline void row_patterns(
    const uint8_t *row, Py_ssize_t width, Py_ssize_t r, Py_ssize_t count, uint8_t *patterns
) noexcept nogil:
    """Of `count` pixels, in an image of `width`, whose neighbours are `r` away."""
    cdef const uint8_t *above = row - r * width
    cdef const uint8_t *below = row + r * width
    cdef uint8_t centre
    cdef Py_ssize_t x
    for x in range(count):
        centre = row[x]
        patterns[x] = (
            (above[x - r] >= centre) | (above[x] >= centre) << 1 | (above[x + r] >= centre) << 2
            | (row[x + r] >= centre) << 3 | (below[x + r] >= centre) << 4
            | (below[x] >= centre) << 5 | (below[x - r] >= centre) << 6
            | (row[x - r] >= centre) << 7
        )

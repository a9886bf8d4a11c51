"""Keeps the best windows that no neighbour in their level beats."""

from libc.stdint cimport int32_t, uint64_t

from vocrec.simd.rows cimport largest, position_of
from vocrec.simd.vector cimport *


cdef inline bint is_peak(
    const float *plain, const float *mirrored, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t at
) noexcept nogil:
    cdef Py_ssize_t y, x, row = at // columns, column = at % columns
    cdef float score = max(plain[at], mirrored[at])
    for y in range(max(row - 1, 0), min(row + 2, rows)):
        for x in range(max(column - 1, 0), min(column + 2, columns)):
            if max(plain[y * columns + x], mirrored[y * columns + x]) > score:
                return False
    return True


def collect(
    const float[:, ::1] scores,  # in: (2 × components, positions and LANES to spare)
    const int32_t[:, ::1] levels,  # in: start, rows and columns
    int first,  # the number of the first level
    float[:, ::1] losses,  # in and out: (components, whole vectors), minus the scores kept
    int32_t[:, :, ::1] kept,  # in and out: whether each is mirrored, its level, row and column
):
    cdef Py_ssize_t c, k, start, at, slot, size, room = losses.shape[1]
    cdef const float *plain
    cdef const float *mirrored
    cdef uint64_t hopeful
    cdef float worst, score
    with nogil:
        for c in range(losses.shape[0]):
            worst = largest(&losses[c, 0], room)
            for k in range(levels.shape[0]):
                plain, mirrored = &scores[2 * c, levels[k, 0]], &scores[2 * c + 1, levels[k, 0]]
                size = levels[k, 1] * levels[k, 2]
                for start from 0 <= start < size by LANES:
                    hopeful = vbits_at_least(
                        vmax(vload(plain + start), vload(mirrored + start)), vset(-worst)
                    )
                    while hopeful:
                        at, hopeful = start + lowest_bit(hopeful), hopeful & (hopeful - 1)
                        score = max(plain[at], mirrored[at])
                        if at < size and score > -worst and is_peak(
                            plain, mirrored, levels[k, 1], levels[k, 2], at
                        ):
                            slot = position_of(&losses[c, 0], worst)
                            losses[c, slot] = -score
                            kept[c, slot, 0], kept[c, slot, 1] = mirrored[at] > plain[at], first + k
                            kept[c, slot, 2] = at // levels[k, 2]
                            kept[c, slot, 3] = at % levels[k, 2]
                            worst = largest(&losses[c, 0], room)

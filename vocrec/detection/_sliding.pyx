"""How far windows stand out from their surroundings, on the best of many maps."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from vocrec.simd.vector cimport *

from vocrec.simd import aligned_zeros, padded


cdef inline vec total(
    const float *integral, Py_ssize_t line, Py_ssize_t node, const int32_t *window
) noexcept nogil:
    cdef const float *top = integral + window[1] * line
    cdef const float *bottom = integral + window[3] * line
    cdef Py_ssize_t left = window[0] * node, right = window[2] * node
    return (vload(bottom + right) - vload(bottom + left)) - (vload(top + right) - vload(top + left))


def contrasts(
    const float[:, :, :] maps,  # in: (rows, columns, maps)
    const int32_t[:, ::1] inner,  # in: (windows, 4)
    const int32_t[:, ::1] outer,  # in: the same with their surroundings
    float[::1] out,  # out
):
    cdef Py_ssize_t node = padded(maps.shape[2]), line = node * (maps.shape[1] + 1), y, x, k, i
    cdef float[:, :, ::1] integral = aligned_zeros(maps.shape[0] + 1, maps.shape[1] + 1, node)
    cdef float[::1] run = aligned_zeros(node)
    cdef float area, rim
    cdef vec inside, around, best
    with nogil:
        for y in range(maps.shape[0]):
            run[:] = 0
            for x in range(maps.shape[1]):
                for k in range(node):  # the padding repeats the last map
                    run[k] += maps[y, x, min(k, maps.shape[2] - 1)]
                    integral[y + 1, x + 1, k] = integral[y, x + 1, k] + run[k]
        for i in range(out.shape[0]):
            area = (inner[i, 2] - inner[i, 0]) * (inner[i, 3] - inner[i, 1])
            rim = max((outer[i, 2] - outer[i, 0]) * (outer[i, 3] - outer[i, 1]) - area, 1)
            best = vset(-INFINITY)
            for k from 0 <= k < node by LANES:
                inside = total(&integral[0, 0, k], line, node, &inner[i, 0])
                around = vmax(total(&integral[0, 0, k], line, node, &outer[i, 0]) - inside, vset(0))
                best = vmax(best, inside * vset(1 / area) - around * vset(1 / rim))
            out[i] = vlargest(best)

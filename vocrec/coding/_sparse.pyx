"""The lasso for each point, by an active set.

Only a few atoms are ever used. Coordinate descent solves for those alone, and one pass over
their rows of the Gram matrix then shows whether any other atom should join them.
"""

from libc.math cimport copysignf, fabsf
from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memset

from vocrec.simd.affine cimport BLOCK_ROWS, affine_block
from vocrec.simd.rows cimport largest, position_of, weighted_sum
from vocrec.simd.vector cimport *

from vocrec.simd import aligned_zeros

cdef enum:
    ROOM = 64
    MOST_ROUNDS = 4 * ROOM
    MOST_SWEEPS = 200

MOST_ATOMS = ROOM


cdef struct Active:
    Py_ssize_t count
    uint16_t atoms[ROOM]
    float weights[ROOM]
    float gram[ROOM][ROOM]


cdef inline void descend(
    Active *active, const float *correlations, float penalty, float tolerance
) noexcept nogil:
    """Solves for the active weights. `correlations` are those of the present residual."""
    cdef float slopes[ROOM]
    cdef float weight, change, moved
    cdef Py_ssize_t i, j, _
    memset(slopes, 0, sizeof(slopes))
    for i in range(active.count):
        slopes[i] = correlations[active.atoms[i]]
    for _ in range(MOST_SWEEPS):
        moved = 0
        for i in range(active.count):
            weight = active.weights[i] + slopes[i]
            weight = copysignf(max(fabsf(weight) - penalty, <float>0), weight)
            change, active.weights[i] = active.weights[i] - weight, weight
            moved = max(moved, fabsf(change))
            for j from 0 <= j < active.count by LANES:
                vstore(slopes + j, vfma(vset(change), vload(&active.gram[i][j]), vload(slopes + j)))
        if moved <= tolerance:
            break


cdef inline void link(
    Active *active, Py_ssize_t i, const float *gram, Py_ssize_t size
) noexcept nogil:
    """Fills in row and column i of the active Gram matrix."""
    cdef Py_ssize_t j
    for j in range(active.count):
        active.gram[i][j] = active.gram[j][i] = gram[active.atoms[i] * size + active.atoms[j]]


cdef void solve(
    Active *active, const float *initial, const float *gram, Py_ssize_t size,
    float penalty, float tolerance, float *correlations, float *strengths,
) noexcept nogil:
    cdef const float *rows[ROOM + 1]
    cdef float factors[ROOM + 1]
    cdef float strongest, precision = 0
    cdef Py_ssize_t i, k, _
    active.count, rows[0], factors[0] = 0, initial, 1
    for _ in range(MOST_ROUNDS):
        for i in range(active.count):
            rows[i + 1], factors[i + 1] = gram + active.atoms[i] * size, -active.weights[i]
        weighted_sum(rows, factors, active.count + 1, size, correlations)
        for k from 0 <= k < size by LANES:
            vstore(strengths + k, vabs(vload(correlations + k)))
        for i in range(active.count):
            strengths[active.atoms[i]] = 0
        strongest = largest(strengths, size)
        if strongest > penalty + tolerance and active.count < ROOM:
            i = active.count
            active.atoms[i], active.weights[i] = position_of(strengths, strongest), 0
            active.count += 1
            link(active, i, gram, size)
            precision = max(tolerance, (strongest - penalty) / 8)  # more atoms will follow
        elif precision > tolerance:
            precision = tolerance
        else:
            break
        descend(active, correlations, penalty, precision)
        for i in reversed(range(active.count)):
            if active.weights[i] == 0:
                active.count -= 1
                active.atoms[i] = active.atoms[active.count]
                active.weights[i] = active.weights[active.count]
                link(active, i, gram, size)


def lasso(
    const float[:, ::1] points,  # in
    const float[:, :, ::1] panels,  # in: the atoms, of unit length
    const float[:, ::1] gram,  # in: their inner products, with rows padded to whole panels
    float penalty, float tolerance,
    uint16_t[::1] counts,  # out
    uint16_t[::1] words,  # out, with MOST_ATOMS for each point
    float[::1] weights,  # out, likewise
):
    """Minimises ½|x − Σ v_k d_k|² + penalty·Σ|v_k|, and returns the number of pairs."""
    cdef Py_ssize_t inputs = points.shape[1], size = gram.shape[1]
    cdef float[:, ::1] block = aligned_zeros(BLOCK_ROWS, inputs)
    cdef float[:, ::1] initial = aligned_zeros(BLOCK_ROWS, size), scratch = aligned_zeros(2, size)
    cdef Py_ssize_t start, rows, i, pairs = 0
    cdef Active active
    with nogil:
        memset(&active, 0, sizeof(active))
        for start from 0 <= start < points.shape[0] by BLOCK_ROWS:
            rows = min(<Py_ssize_t>BLOCK_ROWS, points.shape[0] - start)
            memcpy(&block[0, 0], &points[start, 0], rows * inputs * sizeof(float))
            affine_block(&block[0, 0], inputs, &panels[0, 0, 0], &initial[0, 0], size)
            for i in range(rows):
                solve(&active, &initial[i, 0], &gram[0, 0], size, penalty, tolerance,
                      &scratch[0, 0], &scratch[1, 0])
                counts[start + i] = active.count
                memcpy(&words[pairs], active.atoms, active.count * sizeof(uint16_t))
                memcpy(&weights[pairs], active.weights, active.count * sizeof(float))
                pairs += active.count
    return pairs

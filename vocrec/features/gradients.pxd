"""What SIFT and HOG both ask of a gradient."""

from vocrec.simd.vector cimport *


cdef inline vec orientation(vec dx, vec dy) noexcept nogil:
    """atan2(dy, dx) in eighths of a turn, from 0 to 8, within 2e-4."""
    cdef vec x = vabs(dx), y = vabs(dy), zero = vset(0)
    cdef vec t = vmin(x, y) / vmax(vmax(x, y), vset(1e-30))
    cdef vec tt = t * t
    cdef vec angle = t * (vset(1.272239) + tt * (
        vset(-0.408931) + tt * (vset(0.186230) + tt * vset(-0.049639))))
    angle = vif_less(x, y, vset(2) - angle, angle)
    angle = vif_less(dx, zero, vset(4) - angle, angle)
    return vif_less(dy, zero, vset(8) - angle, angle)

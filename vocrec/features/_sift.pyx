"""One scale of dense SIFT, streamed down the image so that every buffer stays in the cache.

All cell centres lie on a lattice of `pitch` = gcd(size, step) pixels. A triangle of half-width
`size` is a weighted sum of triangles of half-width `pitch` on that lattice, so each pixel is
first shared between its two nearest nodes, and the wide filters run on nodes alone:

    image row → smooth row → orientations → nodes → cells → descriptors

Rows of nodes and cells have the 8 orientations innermost. Borders continue the edge. Nothing
here calls vfma, so every instruction set gives the same bytes.
"""

cimport cython
from libc.math cimport sqrtf
from libc.stdint cimport int32_t, uint8_t

from vocrec.features.gradients cimport orientation
from vocrec.simd.rows cimport weighted_sum
from vocrec.simd.vector cimport *

import numpy as np

from vocrec.simd import aligned_zeros, padded

cdef enum:
    VECTORS = 128 // LANES  # in a descriptor
    MOST_TAPS = 8 * 128 + 1  # of the widest Gaussian that DenseSift allows
    BATCH = 16  # descriptors that are normalised together
    SLACK = 64  # floats past a buffer's end that whole vectors may touch

# Row b is 1 at orientation b mod 8. An angle of exactly 8 reads rows 8 and 9.
ONE_HOT = aligned_zeros(10 * 8)
ONE_HOT[:] = np.eye(8)[np.arange(10) % 8].ravel()


cdef inline Py_ssize_t clamp(Py_ssize_t i, Py_ssize_t length) noexcept nogil:
    return min(max(i, 0), length - 1)


cdef inline void share_between_nodes(
    const int32_t *bins, const float *lower, const float *upper, const float *one_hot,
    int pitch, Py_ssize_t nodes, float *out,
) noexcept nogil:
    """Fills nodes 0 to `nodes` - 1 from pixels that start at node -1, which it scribbles on."""
    cdef octet pixel, here, carried = oscale(0, oload(one_hot))
    cdef const float *bin
    cdef Py_ssize_t node, x
    cdef int d
    cdef float share
    for node in range(nodes + 1):
        here = carried
        for d in range(pitch):
            x = node * pitch + d
            bin = one_hot + 8 * bins[x]
            pixel = oadd_scaled(oscale(lower[x], oload(bin)), upper[x], oload(bin + 8))
            share = <float>d / pitch
            here = oadd_scaled(here, 1 - share, pixel)
            carried = oadd_scaled(carried, share, pixel) if d > 1 else oscale(share, pixel)
        ostore(out + 8 * (node - 1), here)


cdef inline float total(const float *descriptor, bint squared) noexcept nogil:
    cdef vec folded[VECTORS]
    cdef int v, half = VECTORS // 2
    for v in range(VECTORS):
        folded[v] = vload(descriptor + v * LANES)
        if squared:
            folded[v] *= folded[v]
    while half:
        for v in range(half):
            folded[v] += folded[v + half]
        half //= 2
    return vsum(folded[0])


cdef void normalise(
    float *batch, Py_ssize_t count, bint root, uint8_t *out, Py_ssize_t stride
) noexcept nogil:
    """Each step is a long chain of latencies, so a loop for each lets descriptors overlap."""
    cdef float factor[BATCH]
    cdef float tiny = 1e-30
    cdef vec scaled
    cdef Py_ssize_t i, v, at
    for i in range(count):
        # Clipping at 0.2 of the norm is normalising and then clipping, up to scale.
        factor[i] = <float>0.2 * sqrtf(total(batch + 128 * i, True))
    for i in range(count):
        for v in range(VECTORS):
            at = 128 * i + v * LANES
            vstore(batch + at, vmin(vload(batch + at), vset(factor[i])))
        if root:
            factor[i] = 512 * 512 / (total(batch + 128 * i, False) + tiny)
        else:
            factor[i] = 512 / sqrtf(total(batch + 128 * i, True) + tiny)
    for i in range(count):
        for v in range(VECTORS):
            scaled = vload(batch + 128 * i + v * LANES) * vset(factor[i])
            scaled = vmin((vsqrt(scaled) if root else scaled) + vset(0.5), vset(255))
            vstore_bytes(out + stride * i + v * LANES, scaled)


def triangle(int half_width):
    return (1 - np.abs(np.arange(1 - half_width, half_width)) / half_width).astype(np.float32)


@cython.final
cdef class Cells:
    """Rows of cells, each computed when first asked for and kept while a descriptor needs it."""

    cdef:
        const float[:, ::1] grey
        const float[::1] gaussian, down, across, one_hot
        Py_ssize_t width, height, offset, margin, length, nodes
        int size, pitch, reach
        # Rings of rows, and how many rows each has been given so far.
        float[:, ::1] smooth_rows, node_rows, cell_rows
        Py_ssize_t smooth_count, node_count, cell_count
        float[::1] scratch, lower, upper
        int32_t[::1] bins

    def __init__(self, grey, width, gaussian, size, pitch, offset, length):
        self.grey, self.gaussian, self.height, self.width = grey, gaussian, len(grey), width
        self.size, self.pitch, self.offset, self.length = size, pitch, offset, length
        self.reach = size // pitch
        self.nodes = length + 2 * (self.reach - 1)
        self.down, self.across = triangle(size), triangle(self.reach)
        self.one_hot = ONE_HOT
        self.margin = padded(size + len(gaussian))
        pixels, floats = padded(width) + 2 * self.margin + SLACK, padded(8 * self.nodes) + SLACK
        self.smooth_rows = aligned_zeros(3, pixels)
        self.node_rows = aligned_zeros(2 * size - 1, floats)
        self.cell_rows = aligned_zeros(3 * self.reach + 1, floats)
        self.scratch = aligned_zeros(max(pixels, floats))
        self.lower, self.upper = aligned_zeros(pixels), aligned_zeros(pixels)
        self.bins = aligned_zeros(pixels).view(np.int32)

    cdef const float *smooth_row(self, Py_ssize_t y) noexcept nogil:
        cdef const float *rows[MOST_TAPS]
        cdef Py_ssize_t t, taps = self.gaussian.shape[0], radius = taps // 2, width = self.width
        cdef float *blurred = &self.scratch[self.margin]
        cdef float *out
        while self.smooth_count <= y:
            for t in range(taps):
                rows[t] = &self.grey[clamp(self.smooth_count + t - radius, self.height), 0]
            weighted_sum(rows, &self.gaussian[0], taps, width, blurred)
            for t in range(radius):
                blurred[-1 - t], blurred[width + t] = blurred[0], blurred[width - 1]
            for t in range(taps):
                rows[t] = blurred + t - radius
            out = &self.smooth_rows[self.smooth_count % 3, self.margin]
            weighted_sum(rows, &self.gaussian[0], taps, width, out)
            # Extrapolating makes the central difference at each end a one-sided one.
            out[-1], out[width] = 2 * out[0] - out[1], 2 * out[width - 1] - out[width - 2]
            self.smooth_count += 1
        return &self.smooth_rows[y % 3, self.margin]

    cdef void orient(self, Py_ssize_t y) noexcept nogil:
        """Splits each gradient of row y into `lower`, for orientation `bins`, and `upper`."""
        cdef const float *below = self.smooth_row(min(y + 1, self.height - 1))
        cdef const float *above = self.smooth_row(max(y - 1, 0))
        cdef const float *row = self.smooth_row(y)
        cdef float *lower = &self.lower[self.margin]
        cdef float *upper = &self.upper[self.margin]
        cdef int32_t *bins = &self.bins[self.margin]
        cdef vec dx, dy, magnitude, share, vertical = vset(0.5 if 0 < y < self.height - 1 else 1)
        cdef Py_ssize_t x, t, last = self.width - 1
        for x from 0 <= x <= last by LANES:
            dx = vset(0.5) * (vload(row + x + 1) - vload(row + x - 1))
            dy = vertical * (vload(below + x) - vload(above + x))
            magnitude = vsqrt(dx * dx + dy * dy)
            share = magnitude * vsplit(bins + x, orientation(dx, dy))
            vstore(upper + x, share)
            vstore(lower + x, magnitude - share)
        for t in range(1, self.size + 1):
            bins[-t], lower[-t], upper[-t] = bins[0], lower[0], upper[0]
            bins[last + t], lower[last + t], upper[last + t] = bins[last], lower[last], upper[last]

    cdef const float *node_row(self, Py_ssize_t y) noexcept nogil:
        cdef Py_ssize_t ring = self.node_rows.shape[0], x = self.margin + self.offset - self.size
        cdef const int32_t *bins = &self.bins[x]
        cdef const float *lower = &self.lower[x]
        cdef const float *upper = &self.upper[x]
        cdef const float *one_hot = &self.one_hot[0]
        cdef float *out
        while self.node_count <= y:
            self.orient(self.node_count)
            out = &self.node_rows[self.node_count % ring, 16]
            # The usual pitches are constants, so that the compiler unrolls them.
            if self.pitch == 2:
                share_between_nodes(bins, lower, upper, one_hot, 2, self.nodes, out)
            elif self.pitch == 4:
                share_between_nodes(bins, lower, upper, one_hot, 4, self.nodes, out)
            else:
                share_between_nodes(bins, lower, upper, one_hot, self.pitch, self.nodes, out)
            self.node_count += 1
        return &self.node_rows[y % ring, 16]

    cdef const float *row(self, Py_ssize_t j) noexcept nogil:
        """The cells centred on image row offset + j·pitch."""
        cdef const float *rows[MOST_TAPS]
        cdef Py_ssize_t t, top, ring = self.cell_rows.shape[0]
        while self.cell_count <= j:
            top = self.offset + self.cell_count * self.pitch - (self.size - 1)
            for t in range(self.down.shape[0]):
                rows[t] = self.node_row(clamp(top + t, self.height))
            weighted_sum(rows, &self.down[0], self.down.shape[0], 8 * self.nodes, &self.scratch[0])
            for t in range(self.across.shape[0]):
                rows[t] = &self.scratch[8 * t]
            weighted_sum(rows, &self.across[0], self.across.shape[0], 8 * self.length,
                         &self.cell_rows[self.cell_count % ring, 0])
            self.cell_count += 1
        return &self.cell_rows[j % ring, 0]


def describe(
    grey, width, gaussian,  # in; the rows of `grey` are padded to whole vectors
    const float[::1] window,  # in
    *,
    int size, Py_ssize_t step, int pitch, Py_ssize_t offset, float min_mass, bint root,
    uint8_t[:, ::1] kept,  # in and out: (rows, columns)
    float[:, ::1] positions,  # out
    uint8_t[:, :] descriptors,  # out; it may be some columns of a wider matrix
):
    cdef Py_ssize_t rows = kept.shape[0], columns = kept.shape[1]
    cdef Py_ssize_t stride = step // pitch, reach = size // pitch
    cdef Cells cells = Cells(
        grey, width, gaussian, size, pitch, offset, (columns - 1) * stride + 3 * reach + 1
    )
    cdef const float *bands[4]
    cdef const float *cell
    cdef float[::1] batch = aligned_zeros(128 * BATCH)
    cdef float *raw
    cdef float centre = offset + 1.5 * size
    cdef Py_ssize_t row, column, count = 0, finished = 0
    cdef int v, at
    with nogil:
        for row in range(rows):
            for v in range(4):
                bands[v] = cells.row(row * stride + v * reach)
            for column in range(columns):
                raw = &batch[128 * (count - finished)]
                for v in range(VECTORS):
                    at = v * LANES
                    cell = bands[at // 32] + 8 * (column * stride + at // 8 % 4 * reach) + at % 8
                    vstore(raw + at, vload_octets(cell, cell + 8 * reach) * vload(&window[at]))
                if kept[row, column] or total(raw, False) >= min_mass:
                    kept[row, column] = True
                    positions[count, 0] = centre + column * step
                    positions[count, 1] = centre + row * step
                    count += 1
                if count - finished == BATCH or count > finished and column == columns - 1:
                    normalise(&batch[0], count - finished, root, &descriptors[finished, 0],
                              descriptors.strides[0])
                    finished = count
    return count

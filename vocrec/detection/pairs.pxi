# What the kernels on a `vocrec.detection.scene.Pairs` share.

cimport cython
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from vocrec.simd.affine cimport BLOCK_ROWS, TILE_ROWS, affine_tile
from vocrec.simd.vector cimport *

import numpy as np

from vocrec.simd import aligned_zeros, padded

cdef enum:
    LOOK_AHEAD = 6


@cython.final
cdef class Pointwise:
    """Pointwise vectors of `length` values, for rows of `stride` floats with zeros after them."""

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] tiles, owners
    cdef const float[::1] weights
    cdef const float[:, ::1] points, means, precisions
    cdef Py_ssize_t words, dimensions, length, stride

    def __init__(self, pairs):
        self.starts, self.tiles, self.owners, self.weights = pairs[:4]
        self.points, self.means, self.precisions, self.dimensions = pairs[4:]
        self.words, self.length = self.means.shape[0], 2 * self.dimensions or 1
        self.stride = padded(self.length)

    cdef inline void add(self, Py_ssize_t word, Py_ssize_t pair, float *row) noexcept nogil:
        """It adds zeros to as much as one vector after the row."""
        cdef Py_ssize_t d, dimensions = self.dimensions
        cdef const float *point = &self.points[self.owners[pair], 0]
        cdef const float *mean = &self.means[word, 0]
        cdef const float *precision = &self.precisions[word, 0]
        cdef float *second = row + dimensions
        cdef vec z, one, weight = vset(self.weights[pair]), halved = weight * vset(0.70710678)
        if not dimensions:
            row[0] += self.weights[pair]
        elif pair + LOOK_AHEAD < self.owners.shape[0]:
            prefetch(&self.points[self.owners[pair + LOOK_AHEAD], 0], dimensions)
        for d from 0 <= d < dimensions by LANES:
            z = (vload(point + d) - vload(mean + d)) * vload(precision + d)
            one = vif_less(vset(0), vload(precision + d), vset(1), vset(0))
            vstore(row + d, vfma(weight, z, vload(row + d)))
            vstore(second + d, vfma(halved, z * z - one, vload(second + d)))


@cython.final
cdef class Products:
    """Gathers rows, multiplies them by one matrix, and adds each result to a target of its own."""

    cdef float[:, ::1] rows
    cdef float *targets[BLOCK_ROWS]
    cdef const float *panels
    cdef Py_ssize_t count, inputs, outputs

    def __init__(self, Pointwise vectors, Py_ssize_t outputs):
        self.rows = aligned_zeros(BLOCK_ROWS + 1, vectors.stride)
        self.inputs, self.outputs = vectors.length, outputs

    cdef inline float *next_row(self, float *target) noexcept nogil:
        if self.count == BLOCK_ROWS:
            self.flush()
        self.targets[self.count] = target
        self.count += 1
        return &self.rows[self.count - 1, 0]

    cdef inline void flush(self) noexcept nogil:
        cdef Py_ssize_t column = 0
        while column + TILE_WIDTH * LANES <= self.outputs:
            column = self.add_columns(column, TILE_WIDTH)
        while column + 2 * LANES <= self.outputs:
            column = self.add_columns(column, 2)
        while column < self.outputs:
            column = self.add_columns(column, 1)
        self.count = 0

    cdef inline Py_ssize_t add_columns(self, Py_ssize_t column, int width) noexcept nogil:
        cdef const float *rows[TILE_ROWS]
        cdef float products[TILE_ROWS][TILE_WIDTH * LANES]
        cdef float *target
        cdef Py_ssize_t first, r, at, span = width * LANES
        for first from 0 <= first < self.count by TILE_ROWS:
            for r in range(TILE_ROWS):
                rows[r] = &self.rows[first + r, 0]
                prefetch(self.targets[min(first + r, self.count - 1)] + column, span)
            affine_tile(
                rows, self.inputs, self.panels, column, width, products[0], TILE_WIDTH * LANES
            )
            for r in range(min(TILE_ROWS, self.count - first)):
                target = self.targets[first + r] + column
                for at from 0 <= at < span by LANES:
                    vstore(target + at, vload(target + at) + vload(products[r] + at))
        return column + span

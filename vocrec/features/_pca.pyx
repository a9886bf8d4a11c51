"""Projects descriptors block by block, so that bytes are never all widened to floats."""

from libc.stdint cimport uint8_t

from vocrec.simd.affine cimport BLOCK_ROWS, PANEL, affine_block

from vocrec.simd import aligned_zeros

SPARE_ROWS = BLOCK_ROWS

ctypedef fused value:
    uint8_t
    float


def project(
    const value[:, ::1] descriptors,  # in
    const float[:, :, ::1] panels,  # in
    float[:, ::1] projected,  # out, padded to whole panels and with SPARE_ROWS
):
    cdef Py_ssize_t inputs = descriptors.shape[1], outputs = panels.shape[0] * PANEL
    cdef float[:, ::1] block = aligned_zeros(BLOCK_ROWS, inputs)
    cdef float *widened = &block[0, 0]
    cdef const value *source
    cdef Py_ssize_t start, rows, i
    with nogil:
        for start from 0 <= start < descriptors.shape[0] by BLOCK_ROWS:
            rows = min(<Py_ssize_t>BLOCK_ROWS, descriptors.shape[0] - start)
            source = &descriptors[start, 0]
            for i in range(rows * inputs):
                widened[i] = source[i]
            affine_block(widened, inputs, &panels[0, 0, 0], &projected[start, 0], outputs)

"""The transforms of `fourier.py`. Lanes hold channels on the way in, and filters on the way out."""

from libc.math cimport M_PI, cos, sin, sqrtf
from libc.stdint cimport int8_t, int32_t

from vocrec.simd.vector cimport *

from vocrec.simd import aligned_empty

cdef enum:
    TILE = 16
    HALF = 8
    FREQUENCIES = TILE * HALF
    LOST = 5  # a filter's side, less 1
    GROUP = 16  # of filters
    BLOCK = 12  # of tiles
    HELD = 3 * TILE_WIDTH  # of those, in registers

cdef struct Complex:
    vec re, im

cdef float COS[TILE]
cdef float SIN[TILE]
cdef int REVERSED[TILE]
for turn in range(TILE):
    COS[turn], SIN[turn] = cos(M_PI * turn / TILE), sin(M_PI * turn / TILE)
    REVERSED[turn] = int(f"{turn:04b}"[::-1], 2)


cdef inline Complex turned(Complex z, float c, float s) noexcept nogil:
    return Complex(vfma(z.re, vset(c), z.im * vset(-s)), vfma(z.im, vset(c), z.re * vset(s)))


cdef inline Complex load(const float *p, Py_ssize_t apart) noexcept nogil:
    return Complex(vload(p), vload(p + apart))


cdef inline void store(float *p, Py_ssize_t apart, Complex z) noexcept nogil:
    vstore(p, z.re)
    vstore(p + apart, z.im)


cdef inline void join(Complex *z, int half) noexcept nogil:
    """The transforms of the even and of the odd terms become that of all."""
    cdef Complex odd
    cdef int k
    for k in range(half):
        odd = z[half + k]
        if 2 * k == half:
            odd = Complex(odd.im, -odd.re)
        elif k:
            odd = turned(odd, COS[k * TILE // half], -SIN[k * TILE // half])
        z[half + k] = Complex(z[k].re - odd.re, z[k].im - odd.im)
        z[k] = Complex(z[k].re + odd.re, z[k].im + odd.im)


cdef inline void fourier8(Complex *z) noexcept nogil:
    """In place, of terms in bit-reversed order."""
    cdef int k
    for k in range(4):
        join(z + 2 * k, 1)
    join(z, 2)
    join(z + 4, 2)
    join(z, 4)


cdef inline void fourier_columns(float *tile, Py_ssize_t apart) noexcept nogil:
    """Of (TILE, HALF) complex vectors, whose real and imaginary parts are all `apart`."""
    cdef Complex z[TILE]
    cdef int y, x
    for x in range(HALF):
        for y in range(TILE):
            z[y] = load(tile + (REVERSED[y] * HALF + x) * 2 * apart, apart)
        fourier8(z)
        fourier8(z + HALF)
        join(z, HALF)
        for y in range(TILE):
            store(tile + (y * HALF + x) * 2 * apart, apart, z[y])


def forward(
    const int8_t[:, ::1] cells,  # in
    const int8_t[::1] outside,  # in: is taken from every cell
    const int32_t[:, ::1] tiles,  # in: each one's level (start, rows, columns), top and left
    int32_t[:, :, :, ::1] spectra,  # out: (blocks, FREQUENCIES, BLOCK, channels) pairs
    float[:, :, ::1] scales,  # out: (blocks, FREQUENCIES, BLOCK)
    float length,  # of the channels' pairs at one frequency, together
):
    cdef Py_ssize_t channels = cells.shape[1], t, c, y, x, row, column, f
    cdef float[::1] scratch = aligned_empty(2 * FREQUENCIES * channels)
    cdef float *tile = &scratch[0]
    cdef vec line[TILE]
    cdef vec total, factor
    cdef Complex z[HALF]
    cdef Complex value
    cdef float scale
    with nogil:
        for t in range(tiles.shape[0]):
            for c from 0 <= c < channels by LANES:
                for y in range(TILE):
                    for x in range(TILE):
                        row, column, line[x] = tiles[t, 3] + y, tiles[t, 4] + x, vset(0)
                        if 0 <= row < tiles[t, 1] and 0 <= column < tiles[t, 2]:
                            line[x] = vload_signed_bytes(
                                &cells[tiles[t, 0] + row * tiles[t, 2] + column, c]
                            ) - vload_signed_bytes(&outside[c])
                    for x in range(HALF):
                        f = REVERSED[2 * x]
                        z[x] = turned(Complex(line[f], line[f + HALF]), COS[f], SIN[f])
                    fourier8(z)
                    for x in range(HALF):
                        store(tile + (y * HALF + x) * 2 * channels + c, channels, z[x])
                fourier_columns(tile + c, channels)
            for f in range(FREQUENCIES):
                total = vset(0)
                for c from 0 <= c < channels by LANES:
                    value = load(tile + 2 * f * channels + c, channels)
                    total += vfma(value.re, value.re, value.im * value.im)
                scales[t // BLOCK, f, t % BLOCK] = scale = sqrtf(vsum(total)) / length
                factor = vset(1 / max(scale, <float>1e-20))
                for c from 0 <= c < channels by LANES:
                    value = load(tile + 2 * f * channels + c, channels)
                    vstore_pairs(
                        &spectra[t // BLOCK, f, t % BLOCK, c], value.re * factor, value.im * factor
                    )


cdef inline void multiply(
    const int32_t *spectra, const float *scales, const int32_t *filters,
    const float *filter_scales, Py_ssize_t channels, float *products,
) noexcept nogil:
    """One frequency of HELD tiles and LANES filters, summed over the channels."""
    cdef ivec re[HELD]
    cdef ivec im[HELD]
    cdef ivec pair, for_re, for_im
    cdef vec scale
    cdef Py_ssize_t c
    cdef int t
    for t in range(HELD):
        re[t] = im[t] = iset(0)
    for c in range(channels):
        for_re, for_im = iload(filters + 2 * c * GROUP), iload(filters + (2 * c + 1) * GROUP)
        for t in range(HELD):
            pair = iset(spectra[t * channels + c])
            re[t], im[t] = idot_pairs(pair, for_re, re[t]), idot_pairs(pair, for_im, im[t])
    for t in range(HELD):
        scale = vload(filter_scales) * vset(scales[t])
        store(
            products + t * (2 * FREQUENCIES + 1) * LANES, LANES,
            Complex(vfloat(re[t]) * scale, vfloat(im[t]) * scale),
        )


cdef inline void backward(float *tile, float *out, Py_ssize_t width) noexcept nogil:
    """The forward transform again, which gives the terms in the opposite order."""
    cdef Complex z[HALF]
    cdef Complex value
    cdef int y, x
    fourier_columns(tile, LANES)
    for y in range(LOST, TILE):
        for x in range(HALF):
            z[x] = load(tile + ((TILE - y) * HALF + REVERSED[2 * x]) * 2 * LANES, LANES)
        fourier8(z)
        for x in range(HALF):
            value = turned(z[(HALF - x) % HALF], COS[x], -SIN[x])
            if x >= LOST:
                vstore(out + (x - LOST) * GROUP, value.re)
            vstore(out + (x + HALF - LOST) * GROUP, value.im)
        out += width * GROUP


def respond(
    const int32_t[:, :, :, ::1] spectra,  # in
    const float[:, :, ::1] scales,  # in
    const int32_t[:, ::1] places,  # in: where each tile starts in `responses`, and the width there
    const int32_t[:, :, :, ::1] filters,  # in: (FREQUENCIES, channels, 2, GROUP) pairs
    const float[:, ::1] filter_scales,  # in: (FREQUENCIES, GROUP)
    float[:, ::1] responses,  # out: (positions, GROUP)
):
    cdef Py_ssize_t channels = spectra.shape[3], lane, first, block, row, f, t
    cdef Py_ssize_t apart = (2 * FREQUENCIES + 1) * LANES  # an odd number of cache lines
    cdef float[::1] scratch = aligned_empty(HELD * apart)
    with nogil:
        for first from 0 <= first < places.shape[0] by HELD:
            block, row = first // BLOCK, first % BLOCK
            for lane from 0 <= lane < GROUP by LANES:
                for f in range(FREQUENCIES):
                    multiply(
                        &spectra[block, f, row, 0], &scales[block, f, row],
                        &filters[f, 0, 0, lane], &filter_scales[f, lane], channels,
                        &scratch[2 * f * LANES],
                    )
                for t in range(first, min(first + HELD, places.shape[0])):
                    backward(
                        &scratch[(t - first) * apart], &responses[places[t, 0], lane], places[t, 1]
                    )

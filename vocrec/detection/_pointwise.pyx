"""The scores of each tile. A word's points make one matrix product against all classes."""

include "pairs.pxi"


def add_scores(
    pairs,  # in
    const float[:, :, :, ::1] panels,  # in: for each word, as in vocrec.simd.affine
    float[:, ::1] maps,  # in and out: (tiles, padded classes)
):
    cdef Pointwise vectors = Pointwise(pairs)
    cdef Products products = Products(vectors, maps.shape[1])
    cdef Py_ssize_t word, pair, tile
    cdef float *row = NULL
    with nogil:
        for word in range(vectors.words):
            products.panels, tile = &panels[word, 0, 0, 0], -1
            for pair in range(vectors.starts[word], vectors.starts[word + 1]):
                if vectors.tiles[pair] != tile:  # points of one tile are summed before the product
                    tile = vectors.tiles[pair]
                    row = products.next_row(&maps[tile, 0])
                    memset(row, 0, vectors.stride * sizeof(float))
                vectors.add(word, pair, row)
            products.flush()

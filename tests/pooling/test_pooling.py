import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import rngs

from vocrec.errors import InputError
from vocrec.features.points import Points
from vocrec.pooling.normalization import Normalization
from vocrec.pooling.pyramid import SpatialPyramid

cuts = st.integers(1, 5)


@given(rng=rngs, grids=st.lists(st.tuples(cuts, cuts), min_size=1, max_size=4))
def test_each_cell_holds_the_points_of_its_rectangle(rng, grids):
    size = tuple(rng.integers(1, 60, 2).tolist())
    pixels = rng.integers(0, size, (rng.integers(0, 200), 2))
    pyramid = SpatialPyramid(tuple(f"{rows}x{columns}" for rows, columns in grids))
    partition = pyramid(Points(pixels.astype(np.float32), pixels, size))
    x, y = 2 * pixels.T + 1  # in half pixels from the corner
    expected = [
        (y * rows // (2 * size[1]) == row) & (x * columns // (2 * size[0]) == column)
        for rows, columns in grids
        for row in range(rows)
        for column in range(columns)
    ]
    assert pyramid.cell_count == len(expected)
    np.testing.assert_array_equal([partition.members(c) for c in range(len(expected))], expected)


@pytest.mark.parametrize("grids", [(), ("2",), ("0x1",), ("2x2x2",), ("33x1",)])
def test_bad_grids_are_refused(grids):
    with pytest.raises(InputError, match="grids"):
        SpatialPyramid(grids)


@given(
    rng=rngs,
    power=st.sampled_from([0.2, 0.5, 1.0]),
    per_gaussian=st.booleans(),
    damping=st.sampled_from([0, 0.2]),
    l2=st.booleans(),
)
def test_normalisation_equals_its_steps(rng, power, per_gaussian, damping, l2):
    damping = damping if per_gaussian else Normalization.damping
    cells = rng.normal(size=(3, 4, 5)).astype(np.float32)
    cells[1], cells[0, 2] = 0, 0
    expected = np.sign(cells) * np.abs(cells) ** power
    for cell in expected:
        if per_gaussian:
            extra = damping * (cell**2).sum() / 4
            cell[:] = [word / (np.sqrt(word @ word + extra) or 1) for word in cell]
        if l2:
            cell /= np.linalg.norm(cell) * np.sqrt(3) or 1
    actual = Normalization(power, per_gaussian, damping, l2)(cells)
    np.testing.assert_allclose(actual, expected.ravel(), atol=1e-6)


def test_each_grid_has_the_same_share_of_the_kernel_unless_cells_are_equal():
    points = Points(np.zeros((0, 2), np.float32), np.zeros((0, 1)), (9, 9))
    shares = SpatialPyramid(("1x1", "2x2", "4x4"))(points).shares
    cells = np.random.default_rng(0).normal(size=(21, 3, 2))
    squares = (Normalization()(cells, shares).reshape(21, -1) ** 2).sum(axis=1)
    np.testing.assert_allclose(squares, [1 / 3] + [1 / 12] * 4 + [1 / 48] * 16)
    equal = Normalization(equal_cells=True)(cells, shares).reshape(21, -1)
    np.testing.assert_allclose((equal**2).sum(axis=1), 1 / 21)

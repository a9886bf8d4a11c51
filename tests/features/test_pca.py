import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from support import rngs

from vocrec.errors import InputError
from vocrec.features.pca import Pca, Projection


@given(
    rng=rngs,
    count=st.integers(0, 150),
    inputs=st.integers(1, 130),
    outputs=st.integers(1, 100),
    dtype=st.sampled_from([np.uint8, np.float32, np.float64]),
)
def test_projection_is_a_matrix_product(instruction_set, rng, count, inputs, outputs, dtype):
    points = rng.uniform(0, 255, (count, inputs)).astype(dtype)
    mean = rng.uniform(0, 255, inputs).astype(np.float32)
    basis = rng.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32)
    expected = (points.astype(float) - mean) @ basis
    np.testing.assert_allclose(Projection(mean, basis)(points), expected, atol=1e-3)


def test_matches_scikit_learn():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(10_000, 20)) @ rng.normal(size=(20, 20)) + 50
    expected = PCA(7, svd_solver="full").fit_transform(points)
    np.testing.assert_allclose(Pca(7).fit(points)(points), expected, atol=1e-3)


def test_refuses_too_few_points_or_the_wrong_width():
    with pytest.raises(InputError, match="at least 6 descriptors"):
        Pca(5).fit(np.eye(3, 8))
    with pytest.raises(InputError, match=r"\(points, 8\)"):
        Pca(2).fit(np.eye(8))(np.eye(7))

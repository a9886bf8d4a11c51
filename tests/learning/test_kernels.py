import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.kernel_approximation import AdditiveChi2Sampler
from sklearn.metrics.pairwise import additive_chi2_kernel, euclidean_distances, rbf_kernel
from support import rngs

from vocrec.learning.feature_map import AdditiveMap
from vocrec.learning.gram import gram_matrix
from vocrec.learning.kernel_model import KernelModel, gaussian_gram
from vocrec.learning.kernels import KERNELS
from vocrec.parallel import Workers


def naive(kernel, left, right):
    a, b = (left * abs(left))[:, None], (right * abs(right))[None]
    terms = {
        "dot": left[:, None] * right,
        "chi2": 2 * a * b / (abs(a) + abs(b) + 1e-300),
        "intersection": np.sign(a * b) * np.minimum(abs(a), abs(b)),
    }
    return terms[kernel].sum(axis=-1)


def vectors(rng, count, length):
    """Signed, with zeros, and of about unit length."""
    values = rng.normal(size=(count, length)) * (rng.random((count, length)) < 0.7)
    return (values / length**0.5).astype(np.float16).astype(np.float32)


def histograms(count):
    return np.random.default_rng(0).dirichlet(np.full(200, 0.5), count).astype(np.float32)


@pytest.mark.parametrize("kernel", KERNELS)
@given(
    rng=rngs,
    rows=st.integers(0, 11),
    columns=st.integers(1, 11),
    length=st.sampled_from([1, 17, 513, 4200]),
)
def test_equals_the_formula(instruction_set, kernel, rng, rows, columns, length):
    left, right = vectors(rng, rows, length), vectors(rng, columns, length)
    expected = naive(kernel, left.astype(float), right.astype(float))
    np.testing.assert_allclose(KERNELS[kernel](left, right), expected, atol=1e-5)


def test_chi2_of_roots_is_scikit_learns_of_histograms():
    counts = histograms(530)
    ours = gram_matrix(np.hsplit(np.sqrt(counts), [77]), 530, Workers(2), KERNELS["chi2"])
    np.testing.assert_allclose(ours, 1 + additive_chi2_kernel(counts) / 2, atol=1e-5)


def test_the_chi2_map_is_scikit_learns():
    counts, feature_map = histograms(20), AdditiveMap("chi2", 2)
    ours = feature_map(np.sqrt(counts))
    theirs = AdditiveChi2Sampler(sample_steps=3, sample_interval=feature_map.interval).transform(
        counts
    )
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-5)


@pytest.mark.parametrize(
    ("kernel", "order", "error"),
    [("chi2", 1, 0.04), ("chi2", 3, 0.007), ("intersection", 1, 0.21), ("intersection", 8, 0.07)],
)
def test_a_map_is_close_to_its_kernel(kernel, order, error):
    rows = np.vstack([np.sqrt(histograms(20)), vectors(np.random.default_rng(0), 20, 200)])
    mapped = AdditiveMap(kernel, order)(rows)
    np.testing.assert_allclose(mapped @ mapped.T, KERNELS[kernel](rows, rows), atol=error)


def test_the_gaussian_kernel_is_scikit_learns():
    rows = vectors(np.random.default_rng(0), 30, 20)
    gram, gamma = gaussian_gram(rows @ rows.T, width=2)
    assert 1 / gamma == pytest.approx(2 * euclidean_distances(rows, squared=True).mean(), rel=1e-5)
    np.testing.assert_allclose(gram, rbf_kernel(rows, gamma=gamma), atol=1e-6)


@pytest.mark.parametrize(("kernel", "gamma"), [("chi2", 0), ("intersection", 0), ("dot", 0.7)])
@pytest.mark.parametrize("count", [0, 1, 600])
def test_a_model_scores_by_its_support_vectors(kernel, gamma, count):
    rng = np.random.default_rng(0)
    train, test = vectors(rng, 800, 9), vectors(rng, count, 9)
    coefficients = rng.normal(size=(3, 800)) * (np.arange(800) % 4 > 0)
    model = KernelModel.from_dual(kernel, gamma, coefficients, np.hsplit(train, [4]))
    assert len(model.support) == 600
    matrix = naive(kernel, test.astype(float), train.astype(float))
    if gamma:
        matrix = np.exp(-gamma * ((test[:, None] - train) ** 2).sum(axis=-1))
    scores = model.scores(np.hsplit(test, [2, 7]), Workers(2))
    np.testing.assert_allclose(scores, (matrix + 1) @ coefficients.T, atol=1e-4)

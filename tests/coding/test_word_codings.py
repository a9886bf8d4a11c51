import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.decomposition import sparse_encode
from sklearn.preprocessing import normalize
from support import draw, encode, random_mixture, random_partition, rngs

from vocrec.coding import best_match
from vocrec.coding.best_match import BestMatch
from vocrec.coding.gmm import Mixture
from vocrec.coding.llc import Llc
from vocrec.coding.sparse import TOLERANCE, SparseCoding
from vocrec.coding.vq import Vq
from vocrec.errors import InputError


@st.composite
def problems(draw_value):
    rng = draw_value(rngs)
    words, dimensions = draw_value(st.integers(8, 150)), draw_value(st.integers(2, 50))
    mixture = random_mixture(rng, words, dimensions)
    points = draw(rng, mixture, draw_value(st.integers(0, 120)))
    return mixture, points, random_partition(rng, len(points))


@given(problems())
def test_vq_is_each_cells_histogram(instruction_set, problem):
    mixture, points, partition = problem
    words = cdist(points, mixture.means).argmin(axis=1)
    for cell, found in enumerate(encode(Vq(), *problem)):
        counts = np.bincount(words[partition.members(cell)], minlength=len(found))
        np.testing.assert_allclose(found[:, 0], counts / max(counts.sum(), 1), atol=1e-7)


@given(problem=problems(), neighbours=st.integers(1, 8))
def test_llc_equals_the_formula(instruction_set, problem, neighbours):
    mixture, points, partition = problem
    expected = np.zeros((len(points), len(mixture.means)))
    for x, row in zip(points.astype(float), expected, strict=True):
        words = np.linalg.norm(mixture.means - x, axis=1).argsort()[:neighbours]
        c = (mixture.means[words] - x) @ (mixture.means[words] - x).T
        weights = np.linalg.solve(c + 1e-3 * np.trace(c) * np.eye(neighbours), np.ones(neighbours))
        row[words] = weights / weights.sum()
    coding = Llc(neighbours, ridge=1e-3)
    np.testing.assert_allclose(
        coding.encode(mixture, points).dense(len(mixture.means)), expected, atol=1e-3
    )
    pooled = [expected[partition.members(cell)].max(axis=0, initial=0) for cell in range(3)]
    np.testing.assert_allclose(encode(coding, *problem)[..., 0], pooled, atol=1e-3)


def test_llc_of_a_point_on_repeated_words_is_finite(instruction_set):
    codes = Llc(3).encode(Mixture.at(np.ones((4, 5), np.float32)), np.ones((1, 5)))
    np.testing.assert_allclose(codes.weights, 1 / 3)


@given(problem=problems(), penalty=st.sampled_from([0.1, 0.4, 1.0]))
def test_sparse_codes_are_optimal(instruction_set, problem, penalty):
    mixture, points, partition = problem
    coding, atoms = SparseCoding(penalty), normalize(mixture.means.astype(float))
    codes = coding.encode(mixture, points).dense(len(atoms))
    slopes = (points / np.linalg.norm(points, axis=1)[:, None] - codes @ atoms) @ atoms.T
    assert (abs(slopes) <= penalty / 2 + 5 * TOLERANCE).all()
    np.testing.assert_allclose(
        slopes[codes != 0], penalty / 2 * np.sign(codes[codes != 0]), atol=5 * TOLERANCE
    )
    pooled = [abs(codes[partition.members(cell)]).max(axis=0, initial=0) for cell in range(3)]
    np.testing.assert_array_equal(encode(coding, *problem)[..., 0], pooled)


def test_sparse_codes_match_scikit_learn():
    rng = np.random.default_rng(0)
    mixture = random_mixture(rng, 100, 40)
    points = np.vstack([draw(rng, mixture, 50), np.zeros(40)])
    atoms = normalize(mixture.means.astype(float))
    theirs = sparse_encode(normalize(points), atoms, algorithm="lasso_lars", alpha=0.2)
    assert (theirs != 0).sum() > 200
    np.testing.assert_allclose(
        SparseCoding(0.4).encode(mixture, points).dense(100), theirs, atol=3e-3
    )


@given(rng=rngs, words=st.integers(2, 40), count=st.integers(1, 50), power=st.floats(0.5, 4))
def test_best_match_equals_the_naive_version(monkeypatch, rng, words, count, power):
    monkeypatch.setattr(best_match, "BLOCK_VALUES", 7 * words)
    mixture = random_mixture(rng, words, 6, centre=3)
    points, partition = draw(rng, mixture, count), random_partition(rng, count)
    mean = np.average(mixture.means, axis=0, weights=mixture.priors)
    squares = np.average(mixture.variances + mixture.means**2.0, axis=0, weights=mixture.priors)
    whitened = ((each - mean) / np.sqrt(squares - mean**2) for each in (points, mixture.means))
    cosines = 1 - cdist(*whitened, "cosine")
    is_there = partition.cells[:, partition.atoms[cosines.argmax(axis=0)]]
    found = encode(BestMatch(power), mixture, points, partition)[..., 0]
    assert found == pytest.approx(is_there * cosines.max(axis=0).clip(0) ** power, abs=1e-3)
    assert not encode(BestMatch(), mixture, points[:0]).any()


@pytest.mark.parametrize("coding", [Vq(), Llc(), SparseCoding(), BestMatch()])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_points_that_are_not_finite_are_refused(instruction_set, coding, value):
    mixture = random_mixture(np.random.default_rng(0), 600, 4)
    with pytest.raises(InputError, match="NaN or infinity"):
        coding.encode(mixture, np.array([[0, 1, 2, 3], [0, value, 2, 3]]))

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import draw, naive_posteriors, random_mixture, rngs

from vocrec.coding import gmm
from vocrec.errors import InputError


@given(
    rng=rngs,
    count=st.integers(0, 130),
    words=st.integers(1, 150),
    dimensions=st.integers(1, 90),
    centre=st.sampled_from([0, 300]),
)
def test_posteriors_equal_the_naive_ones(instruction_set, rng, count, words, dimensions, centre):
    mixture = random_mixture(rng, words, dimensions, centre)
    points = draw(rng, mixture, count)
    expected, likelihoods = naive_posteriors(mixture, points)
    codes, likelihood = mixture.expect(points)
    assert (codes.counts == words).all()
    np.testing.assert_allclose(codes.dense(words), expected, atol=5e-5)
    assert likelihood == pytest.approx(likelihoods.sum(), rel=1e-5)


@given(rng=rngs, words=st.integers(1, 150), least=st.sampled_from([1e-4, 0.01, 0.3, 1.0]))
def test_pruning_keeps_the_best_word_and_the_likely_ones(instruction_set, rng, words, least):
    mixture = random_mixture(rng, words, 9)
    points = draw(rng, mixture, 60)
    full = mixture.expect(points)[0].dense(words)
    expected = full * ((full >= least) | (full == full.max(axis=1, keepdims=True)))
    expected /= expected.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(mixture.expect(points, least)[0].dense(words), expected, atol=1e-5)


def test_the_size_of_blocks_changes_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    mixture = random_mixture(rng, 20, 5)
    points = draw(rng, mixture, 200)
    whole = mixture.expect(points, 0.01)[0].dense(20)
    monkeypatch.setattr("vocrec.coding.codes.SCRATCH_PAIRS", 150)
    np.testing.assert_array_equal(mixture.expect(points, 0.01)[0].dense(20), whole)


def test_a_distant_point_goes_to_the_nearest_gaussian(instruction_set):
    mixture = gmm.Mixture.at(np.array([[0.0], [5.0]], np.float32))
    assert mixture.expect(np.array([[1e4], [-1e4]]), 0.01)[0].words.tolist() == [1, 0]


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_refuses_points_that_are_not_finite(instruction_set, value):
    with pytest.raises(InputError, match="NaN or infinity"):
        random_mixture(np.random.default_rng(0), 3, 2).expect(np.array([[0, value]]), 0.5)

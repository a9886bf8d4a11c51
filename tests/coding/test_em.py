import warnings

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture
from support import draw, naive_posteriors, random_mixture

from vocrec.coding import em
from vocrec.coding.em import Em, em_step
from vocrec.coding.gmm import Mixture
from vocrec.coding.search import WordSearch
from vocrec.errors import InputError
from vocrec.parallel import Workers


@pytest.fixture(scope="module")
def truth():
    mixture = random_mixture(np.random.default_rng(0), 8, 10)
    return Mixture(mixture.priors, 6 * mixture.means, mixture.variances)


@pytest.fixture(scope="module")
def points(truth):
    return draw(np.random.default_rng(1), truth, 10_000)


@pytest.mark.parametrize(("pruning", "error"), [(0, 5e-5), (em.MIN_POSTERIOR, 5e-3)])
def test_a_step_matches_scikit_learn(instruction_set, monkeypatch, points, pruning, error):
    monkeypatch.setattr(em, "MIN_POSTERIOR", pruning)
    start = random_mixture(np.random.default_rng(2), 5, 10)
    ours, likelihood = em_step(start, points, floor=np.zeros(10))
    theirs = GaussianMixture(
        5,
        covariance_type="diag",
        max_iter=1,
        weights_init=start.priors,
        means_init=start.means,
        precisions_init=1 / start.variances,
    )
    with warnings.catch_warnings(action="ignore"):
        theirs.fit(points.astype(float))
    assert likelihood == pytest.approx(theirs.lower_bound_, rel=1e-6)
    np.testing.assert_allclose(ours.priors, theirs.weights_, atol=1e-4)
    np.testing.assert_allclose(ours.means, theirs.means_, atol=error)
    np.testing.assert_allclose(ours.variances, theirs.covariances_, rtol=error)


def test_recovers_a_known_mixture(truth, points):
    fitted = Em(8).fit(points)
    match = WordSearch(fitted.means)(truth.means)[:, 0]
    np.testing.assert_allclose(fitted.means[match], truth.means, atol=0.2)
    np.testing.assert_allclose(fitted.variances[match], truth.variances, rtol=0.25)
    np.testing.assert_allclose(fitted.priors[match], truth.priors, atol=0.01)


def test_the_likelihood_rises(points):
    fits = [Em(20, iterations, tolerance=0).fit(points) for iterations in range(5)]
    assert (np.diff([naive_posteriors(fit, points)[1].mean() for fit in fits]) > 0).all()


def test_threads_change_no_bit(points):
    one, three = (Em(12).fit(points, workers=Workers(n)) for n in (1, 3))
    np.testing.assert_array_equal(one.means, three.means)
    np.testing.assert_array_equal(one.variances, three.variances)


def test_a_dead_gaussian_is_revived(truth, points):
    means = truth.means.copy()
    means[0] = 1000
    mixture, _ = em_step(Mixture(truth.priors, means, truth.variances), points, np.zeros(10))
    assert naive_posteriors(mixture, points)[0].sum(axis=0).min() > 100


def test_repeated_points_and_constant_dimensions_stop_at_the_floor():
    points = np.repeat([[0.0, 7], [1, 7], [5, 7]], 100, axis=0)
    mixture = Em(6, variance_floor=0.01).fit(points)
    np.testing.assert_allclose(mixture.variances[:, 0], 0.01 * points[:, 0].var(), rtol=1e-3)
    assert mixture.priors.min() > 0.01


def test_refuses_what_cannot_be_fitted():
    with pytest.raises(InputError, match="at least 9 descriptors"):
        Em(9).fit(np.eye(4))
    with pytest.raises(InputError, match="all the same"):
        Em(2).fit(np.ones((9, 4)))

"""Context-SVM for one class, against Eq. 5.10 as it is printed."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, minimize
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator
from support import draw, random_mixture, rngs

import vocrec as api
from vocrec.coding.em import em_step
from vocrec.context.mixture import Amm
from vocrec.context.rule import Problem, Samples
from vocrec.context.svm import Lsi
from vocrec.learning.components import principal_coefficients


def small_problem(rng, c, count=30):
    labels = rng.permutation(np.resize([1, -1, -1], count))
    points, context = (rng.normal(0.4 * labels[:, None], 1, (count, d)) for d in (3, 2))
    samples = Samples(points[:, 0], points.astype(np.float32), context)
    return Problem(samples, (points @ points.T).astype(np.float32), labels, np.full(count, c))


def optimum(problem, modes):
    """Over v = [w; q_1; …; q_R], b and the slacks."""
    x, c, y = problem.samples.points, problem.samples.context, problem.labels
    scalings = np.hstack([np.ones(x.shape), modes.repeat(c.shape[1], axis=1)])  # diagonals of U_i
    rows = scalings * np.hstack([x, *[c] * modes.shape[1]])
    curvature = np.concatenate([(scalings**2).mean(axis=0), np.zeros(1 + len(y))])
    slope = np.concatenate([np.zeros(rows.shape[1] + 1), problem.costs])
    margins = np.hstack([y[:, None] * rows, y[:, None], np.eye(len(y))])
    found = minimize(
        lambda v: (curvature @ v**2 / 2 + slope @ v, curvature * v + slope),
        2.0 * (slope > 0),
        jac=True,
        method="SLSQP",
        bounds=[(0 if each else None, None) for each in slope],
        constraints=LinearConstraint(margins, lb=1),
        options={"ftol": 1e-10, "maxiter": 1000},
    )
    return found.fun


@pytest.mark.parametrize("method", [Lsi(weight=1), Lsi(modes=4, weight=1), Amm(modes=3, weight=1)])
@settings(max_examples=8)
@given(rngs, st.sampled_from([0.1, 1.0, 10.0]))
def test_it_reaches_the_optimum_that_a_qp_solver_finds(method, rng, c):
    problem = small_problem(rng, c)
    rule, coefficients = method.fit(problem)
    modes = method.switches(rule.gates, problem.samples)
    weights = coefficients @ problem.samples.points
    scores = problem.samples.points @ weights + method.scores(rule, problem.samples)[0]
    squares = weights @ weights + ((modes**2) @ (rule.rectifiers**2).sum(axis=1)).mean()
    ours = squares / 2 + c * np.maximum(0, 1 - problem.labels * scores).sum()
    assert ours == pytest.approx(optimum(problem, modes), rel=3e-3)


@given(rngs)
def test_lsi_has_a_mode_that_rises_over_the_scores_and_one_that_falls(rng):
    problem = small_problem(rng, 1.0)
    scores = problem.samples.scores
    rising = (scores - scores.min()) / np.ptp(scores)
    modes = Lsi().switches(Lsi().fit(problem)[0].gates, problem.samples)
    np.testing.assert_allclose(modes, np.column_stack([rising, 1 - rising]), atol=1e-5)


@given(rngs)
def test_a_weight_in_em_is_that_many_copies_of_the_point(rng):
    mixture = random_mixture(rng, 3, 5)
    points, weights, floor = draw(rng, mixture, 200), rng.integers(0, 4, 200), np.full(5, 1e-3)
    ours, _ = em_step(mixture, points, floor, weights=weights)
    theirs, _ = em_step(mixture, points.repeat(weights, axis=0), floor)
    for name in ("priors", "means", "variances"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-4)


@given(rngs, st.integers(1, 20))
def test_components_from_a_gram_matrix_are_those_of_the_vectors(rng, most):
    vectors = rng.normal(3, 1, (12, 40))
    ours = principal_coefficients(vectors @ vectors.T, most) @ vectors
    theirs = PCA(min(most, 11)).fit(vectors).components_
    np.testing.assert_allclose(abs(ours @ theirs.T), np.eye(len(theirs)), atol=1e-5)


def test_without_modes_it_is_the_plain_svm():
    problem = small_problem(np.random.default_rng(0), 1.0, count=80)
    x, c, y = problem.samples.points + 5, problem.samples.context, problem.labels
    ours = api.ContextSVC(2, modes=0).fit(np.hstack([x, c]), y)
    theirs = SVC(kernel="linear", tol=1e-6).fit(x, y).decision_function(x[::-1] + 1)
    np.testing.assert_allclose(
        ours.decision_function(np.hstack([x[::-1] + 1, c])), theirs, atol=0.02
    )


def test_amm_learns_a_context_whose_meaning_depends_on_the_subject():
    rng = np.random.default_rng(0)
    y, side = rng.choice([-1, 1], (2, 400))
    x = np.column_stack([rng.normal([0.3 * y, 4 * side]).T, rng.normal(y * side, 0.3)])
    plain, mixed = api.ContextSVC(modes=0), api.ContextSVC(ambiguity="amm", modes=2)
    assert cross_val_score(plain, x, y, cv=2).mean() < 0.7
    assert cross_val_score(mixed, x, y, cv=2).mean() > 0.95


def test_the_kernel_version_takes_several_labels_for_a_sample():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, (120, 3))
    x = np.hstack([rng.random((120, 4)), y + rng.normal(0, 0.1, y.shape)])
    fitted = api.ContextSVC(3, kernel="chi2").fit(x[:80], y[:80])
    np.testing.assert_array_equal(fitted.predict(x[80:]), y[80:])


def test_it_passes_scikit_learns_checks():
    unscaled = "check_fit_idempotent", "check_fit_check_is_fitted", "check_n_features_in"
    known = dict.fromkeys(unscaled, "a context of about 100 does not converge, and says so")
    known["check_methods_subset_invariance"] = "float32 is not accurate to 1e-7"
    check_estimator(api.ContextSVC(), on_skip=None, expected_failed_checks=known)


@pytest.mark.parametrize(
    "setting", [{"context_dims": 3}, {"ambiguity": "x"}, {"modes": 3}, {"C": 0}, {"kernel": "rbf"}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(api.InputError, match=next(iter(setting))):
        api.ContextSVC(**setting).fit(np.eye(3), [0, 1, 1])

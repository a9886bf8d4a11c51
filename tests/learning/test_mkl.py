import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from vocrec.learning.mkl import KernelLearning, mean_squares, weighted_sum
from vocrec.learning.svm import Svm


def problem(signals):
    rng = np.random.default_rng(0)
    labels = np.where(rng.random((60, 2)) < 0.4, 1, -1)
    views = [rng.normal(size=(60, 8)) + each * labels.repeat(4, axis=1) for each in signals]
    return np.array([k * view @ view.T for k, view in enumerate(views, 1)], np.float32), labels


def objective(grams, factors, labels, c):
    gram = weighted_sum(grams, factors)
    duals = Svm(c).fit(gram, labels).coefficients
    return abs(duals).sum() - np.vdot(duals @ (gram + 1), duals) / 2


@pytest.mark.parametrize("p", [1, 1.5, 2, 4])
def test_the_weights_minimise_the_svms_objective(p):
    grams, labels = problem([0.5, 0.3])
    scales, radius = 1 / mean_squares(grams), np.linalg.norm([0.5, 0.5], p)

    def at(share):
        return radius * np.array([share, 1 - share]) ** (1 / p) * scales

    best = minimize_scalar(lambda s: objective(grams, at(s), labels, 3), bounds=(0, 1))
    factors = KernelLearning(p, 100).factors(grams, labels, 3)
    assert np.linalg.norm(factors / scales, p) == pytest.approx(radius)
    assert objective(grams, factors, labels, 3) == pytest.approx(best.fun, rel=2e-3)
    assert best.fun < 0.998 * objective(grams, at(0.5), labels, 3)


def test_noise_weighs_least_and_an_empty_cell_nothing():
    grams, labels = problem([0, 1, 0])
    grams[2] = 0
    noise, signal, empty = KernelLearning(1).factors(grams, labels, 1) * mean_squares(grams)
    assert signal > 10 * noise and empty == 0

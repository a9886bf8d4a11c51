import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from support import rngs

from vocrec.learning.descent import Descent, Samples, linear_model
from vocrec.learning.linear import LinearModel
from vocrec.learning.mining import ExampleCache, Examples
from vocrec.learning.svm import Svm


def problem(rng, count, length, classes=1):
    vectors = (rng.normal(size=(count, length)) / length**0.5).astype(np.float32)
    truth = vectors @ rng.normal(size=(length, classes)) + rng.normal(0, 0.1, (count, classes))
    return vectors, np.where(truth > 1, 1, -1).astype(np.int8)


def objective(model, vectors, labels, c):
    losses = np.maximum(0, 1 - labels * model.scores([vectors])) * (labels != 0)
    return ((model.weights**2).sum(axis=1) + model.biases**2) / 2 + c * losses.sum(axis=0)


def optimum(vectors, labels, c):
    coefficients = Svm(c=c).fit(vectors @ vectors.T, labels).coefficients
    model = LinearModel.from_dual(coefficients, [vectors])
    return objective(model, vectors, labels, c)


@given(rngs, st.sampled_from([3, 64, 150]))
def test_descent_reaches_the_svms_optimum_from_another_problems(instruction_set, rng, length):
    vectors, labels = problem(rng, 120, length)
    labels[0] = 1
    descent = Descent(Samples.of(vectors)).classify(-labels[:, 0], 3)
    labels[60:80] = 0
    found = objective(linear_model([descent.classify(labels[:, 0], 1, 1e-3)]), vectors, labels, 1)
    assert found == pytest.approx(optimum(vectors, labels, 1), rel=0.02)


def test_regression_agrees_with_scikit_learn(instruction_set):
    rng = np.random.default_rng(0)
    vectors, targets = problem(rng, 80, 100)[0], rng.normal(2, 1, 80)
    targets[70:] = np.nan
    ours = linear_model([Descent(Samples.of(vectors)).regress(targets, 0.3, 1e-4)])
    with_ones = np.column_stack([vectors, np.ones(80)])
    theirs = Ridge(0.3, fit_intercept=False).fit(with_ones[:70], targets[:70])
    assert ours.scores([vectors])[:, 0] == pytest.approx(theirs.predict(with_ones), abs=0.05)


def test_mining_in_a_small_cache_reaches_the_svm_of_all_examples():
    vectors, labels = problem(np.random.default_rng(0), 6000, 8, classes=2)
    keep = (labels < 0).all(axis=1) | (np.arange(6000) < 300)
    vectors, labels = vectors[keep], labels[keep]
    cache = ExampleCache(700, 8, 2, c=1)

    def add(rows):
        cache.add(Examples(list(rows), Samples.of(vectors[rows]), labels[rows], fold=rows[0] % 2))

    add(np.arange(300))
    for batch in np.array_split(np.arange(len(labels)), 40) * 3:
        is_hard = (cache.model().scores([vectors[batch]]) > -1.2).any(axis=1)
        if new := [row for row in batch[is_hard] if row not in cache]:
            add(new)
    assert len(cache) <= cache.room < len(labels) / 3
    assert all(row in cache for row in np.flatnonzero((labels > 0).any(axis=1)))
    found = objective(cache.model(), vectors, labels, 1)
    assert found == pytest.approx(optimum(vectors, labels, 1), rel=0.05)


def test_a_fold_leaves_no_trace_in_the_model_without_it():
    vectors = np.eye(6, dtype=np.float32)
    cache = ExampleCache(6, 6, 1, c=1)
    for fold, rows in enumerate(([0, 1, 2], [3, 4, 5])):
        cache.add(Examples(rows, Samples.of(vectors[rows]), np.array([[1], [-1], [-1]]), fold))
    assert cache.model().weights.all()
    (weights,) = cache.model_without(1).weights
    assert weights[:3].all() and weights[3:] == pytest.approx(0, abs=1e-6)

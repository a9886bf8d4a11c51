import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from liblinear.liblinearutil import train
from support import rngs

from vocrec.errors import InputError
from vocrec.evaluation.precision import classification_ap
from vocrec.learning.folds import stratified_folds
from vocrec.learning.gram import gram_matrix
from vocrec.learning.linear import LinearModel
from vocrec.learning.svm import Svm
from vocrec.parallel import Workers


def problem(rng, samples, dimensions, classes=3):
    vectors = rng.normal(0.2, 1, (samples, dimensions))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    scores = vectors @ rng.normal(size=(dimensions, classes)) + rng.normal(
        0, 0.5, (samples, classes)
    )
    labels = np.where(scores >= np.quantile(scores, 0.8, axis=0), 1, -1)
    return vectors, (labels * (rng.random(labels.shape) < 0.9)).astype(np.int8)


@given(rng=rngs, samples=st.integers(1, 1100), dimensions=st.integers(3, 40))
def test_a_blocked_gram_matrix_is_the_plain_one(rng, samples, dimensions):
    vectors = rng.normal(size=(samples, dimensions)).astype(np.float32)
    vectors[rng.random(samples) < rng.choice([0, 0.5, 1]), dimensions // 2 : -1] = 0  # empty cells
    blocks = np.array_split(vectors, min(dimensions, 5), axis=1)
    gram = gram_matrix(blocks, samples, Workers(2))
    np.testing.assert_allclose(gram, vectors @ vectors.T, atol=1e-4)
    np.testing.assert_array_equal(gram, gram_matrix(blocks, samples))


@given(rng=rngs, samples=st.integers(30, 150), c=st.sampled_from([0.01, 1.0, 30.0]))
def test_the_duality_gap_closes(instruction_set, rng, samples, c):
    vectors, labels = problem(rng, samples, 50)
    coefficients = Svm(c).fit(vectors @ vectors.T, labels).coefficients
    model = LinearModel.from_dual(coefficients, [vectors])
    alphas = coefficients * labels.T
    assert alphas.min() >= 0 and alphas.max() <= c and not coefficients[labels.T == 0].any()
    regulariser = ((model.weights**2).sum(axis=1) + model.biases**2) / 2
    losses = np.maximum(0, 1 - labels * model.scores([vectors])) * (labels != 0)
    gap = 2 * regulariser + c * losses.sum(axis=0) - alphas.sum(axis=1)
    assert gap.max() <= 1e-3 * c * samples


# At a larger C, LIBLINEAR reaches its limit of iterations first.
@pytest.mark.parametrize("c", [0.1, 1.0, 2.0])
def test_matches_liblinear(instruction_set, c):
    vectors, labels = problem(np.random.default_rng(0), 1500, 200)
    seen, unseen = vectors[:500], vectors[500:]
    solution = Svm(c).fit(seen @ seen.T, labels[:500])
    model = LinearModel.from_dual(solution.coefficients, np.array_split(seen, 3, axis=1))
    scores = model.scores(np.array_split(unseen, 4, axis=1))
    for ours, known, hidden in zip(scores.T, labels[:500].T, labels[500:].T, strict=True):
        peer = train(known[known != 0], seen[known != 0], f"-s 3 -B 1 -c {c} -e 1e-5 -q")
        weights, bias = peer.get_decfun(peer.get_labels().index(1))
        theirs = unseen @ weights + bias
        np.testing.assert_allclose(ours, theirs, atol=0.01)
        gap = classification_ap(ours, hidden).area - classification_ap(theirs, hidden).area
        assert abs(gap) <= 0.002


def test_cross_validation_equals_retraining_without_each_fold():
    vectors, labels = problem(np.random.default_rng(1), 200, 30)
    gram, folds, grid = vectors @ vectors.T, stratified_folds(labels, 4, seed=5), (30.0, 0.01, 1.0)
    scores = {c: np.zeros(labels.shape) for c in grid}
    for c in grid:
        for fold in range(4):
            inside = folds != fold
            dual = Svm(c).fit(gram[inside][:, inside], labels[inside]).coefficients
            scores[c][~inside] = (gram[~inside][:, inside] + 1) @ dual.T
    quality = {
        c: sum(a.area for a in map(classification_ap, scores[c].T, labels.T, strict=True))
        for c in grid
    }
    solution = Svm(grid=grid, folds=4).fit(gram, labels, seed=5, workers=Workers(2))
    assert solution.c == max(grid, key=quality.get)
    np.testing.assert_allclose(solution.held_out, scores[solution.c], atol=0.02)


def test_c_is_large_enough_for_a_rare_class_to_win():
    """Every C ranks these perfectly, but under a small one the commonest class takes all."""
    truth = np.repeat([0, 1, 2], [40, 5, 5])
    vectors = np.eye(3, 30)[truth] / 3 + np.random.default_rng(0).normal(0, 0.02, (50, 30))
    solution = Svm().fit(vectors @ vectors.T, np.where(np.eye(3)[truth], 1, -1))
    assert (solution.held_out.argmax(axis=1) == truth).all()


def test_folds_are_even_and_spread_a_rare_class():
    labels = np.where(np.random.default_rng(0).random((103, 3)) < 0.5, 1, -1)
    labels[:, 1] = np.where(np.arange(103) % 21 == 0, 1, -1)
    folds = stratified_folds(labels, 5, seed=0)
    assert np.ptp(np.bincount(folds)) == 1
    assert sorted(folds[labels[:, 1] > 0]) == [0, 1, 2, 3, 4]


@given(rng=rngs, families=st.integers(5, 40))
def test_kin_share_a_fold(rng, families):
    kin = rng.permutation(np.concatenate([np.arange(families), rng.integers(families, size=60)]))
    folds = stratified_folds(rng.choice([-1, 1], (len(kin), 3)), 5, 0, kin)
    assert len(set(zip(kin, folds, strict=True))) == families and len(set(folds)) == 5


def test_refuses_labels_that_do_not_fit():
    with pytest.raises(InputError, match="1, -1 or 0"):
        Svm(1).fit(np.eye(2), np.array([[1], [2]]))
    with pytest.raises(InputError, match="Gram matrix"):
        Svm(1).fit(np.eye(3), np.array([[1], [-1]]))

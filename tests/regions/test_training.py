from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from naive_regions import enumerated, tiles_of
from scipy.optimize import minimize

from vocrec.evaluation.boxes import overlap, sides
from vocrec.evaluation.detection import Detections, Objects
from vocrec.evaluation.localisation import correct_localisation
from vocrec.learning.constraints import ScaledRows
from vocrec.parallel import Workers
from vocrec.regions import exemplars
from vocrec.regions.consensus import agreed, overlaps
from vocrec.regions.inference import Choices
from vocrec.regions.lessons import Lessons
from vocrec.regions.locating import AREAS, Locating, first_caches, grid_windows
from vocrec.regions.method import Regions
from vocrec.regions.retrieval import by_labels
from vocrec.regions.structure import Structure
from vocrec.regions.tiles import Gallery
from vocrec.regions.training import ConcaveConvex, held_out_scores

WORDS = 48
FULL, LOC = Structure(WORDS, 2, 0.5, 0.7, True, True), Structure(WORDS, 2, 0.5, 0, False, False)
FIVES = grid_windows()[np.isin(sides(grid_windows()), (4, 5, 6)).all(axis=1)]


def scenes(count, seed=0):
    """Clutter, and in two of three images a 5×5 object made of its class's eight words."""
    rng, labels = np.random.default_rng(seed), np.full((count, 2), -1, np.int8)
    maxima = rng.uniform(20, 90, (count, 8, 8, WORDS)) * (rng.random((count, 8, 8, WORDS)) < 0.02)
    corners = 3 * rng.integers(0, 2, (count, 2))
    for image, (x, y) in enumerate(corners):
        if (kind := image % 3) < 2:
            labels[image, kind] = 1
            maxima[image, y : y + 5, x : x + 5, 8 * kind :][..., :8] = 127 * (
                rng.random((5, 5, 8)) < 0.1
            )
    maxima[:, 0, 0, -1] = 127
    return np.rint(maxima), labels, np.hstack([corners, corners + 5])


def lessons_of(structure, count=45, boxes=FIVES, **more):
    maxima, labels, _ = scenes(count)
    return Lessons(structure, Gallery.of(list(map(tiles_of, maxima))), [boxes], labels, 3.0, **more)


class Kept(dict):
    """Checkpoints that stop the run after so many."""

    room = np.inf

    def load(self, name, kind):
        return self.get(name)

    def save(self, name, value):
        if len(self) >= self.room:
            raise KeyboardInterrupt
        self[name] = value


def test_scaled_rows_solve_the_primal_problem(instruction_set):
    rng, examples = np.random.default_rng(0), np.array([0, 1, 1, 2, 2, 2, 3, 4])
    rows = np.zeros((9, 2, 64), np.int8)
    rows[..., :4] = rng.integers(-127, 128, (9, 2, 4))
    scales = (rng.normal(size=(9, 2)) / 100 * (rng.random((9, 2)) < 0.8)).astype(np.float32)
    rows[6], scales[6], scales[-1], taken = -rows[0], scales[0], 0, examples != 3
    x = (rows * scales[..., None])[:-1, :, :4].reshape(8, 8)
    held = ScaledRows(rows.reshape(9, -1), scales)
    weights, shares, _ = held.solve(examples, taken, np.zeros(8, np.float32), 0.7, 1e-6)
    slacks = {"type": "ineq", "fun": lambda v: (x @ v[:8] - 1 + v[8:][examples])[taken]}
    bounds = [(None, None)] * 8 + [(0, None)] * 5
    best = minimize(
        lambda v: v[:8] @ v[:8] / 2 + 0.7 * v[8:].sum(),
        np.ones(13),
        constraints=slacks,
        bounds=bounds,
    )
    assert weights.reshape(2, 64)[:, :4].ravel() == pytest.approx(best.x[:8], abs=5e-3)
    shares = held.improve(examples, shares, weights, 0.7)  # now with the fourth example
    assert shares[6] > 0
    assert weights.reshape(2, 64)[:, :4].ravel() == pytest.approx(0.7 * shares @ x, abs=1e-5)


def test_the_reported_objective_is_that_of_equation_5_and_never_rises():
    structure, boxes = replace(LOC, mfg=True, crf=True), FIVES[::24]
    lessons, (maxima, labels, _) = lessons_of(structure, 15, boxes), scenes(15)
    values = []
    for rounds in 1, 2, 4:
        state = ConcaveConvex(lessons, first_caches(lessons), rounds).run()[0]
        model = lessons.model([state.weights])
        best = np.array([max(enumerated(model, 0, m, box) for box in boxes) for m in maxima])
        is_shown = labels[:, 0] > 0
        augmented = np.maximum(best + ~is_shown, is_shown)  # over both answers, with their losses
        values.append(state.weights @ state.weights / 2 + 3 * sum(augmented - best * is_shown))
        assert state.objectives[-1] == pytest.approx(values[-1], rel=1e-3)
    assert all(later <= earlier for earlier, later in pairwise(values))
    assert values[-1] < 0.99 * values[0]


def test_held_out_models_move_the_first_windows_onto_the_objects():
    lessons, (_, labels, truth) = lessons_of(LOC, 90), scenes(90)
    first = first_caches(lessons)
    for column, state in enumerate(Locating(lessons, first, 2).run()):
        before, after = (c[labels[c.images, column] > 0] for c in (first[column], state.cache))
        fits = [overlap(each.windows, truth[each.images]).mean() for each in (before, after)]
        assert fits[1] > fits[0] + 0.1
        assert sides(after.windows).prod(axis=1).mean() / 64 == pytest.approx(AREAS[1], abs=0.03)


@pytest.mark.parametrize("init", ["lda", "fixed"])
def test_the_full_model_tells_new_images_apart(init):
    lessons, (maxima, labels, _) = lessons_of(FULL), scenes(30, seed=1)
    states = Regions(init=init).fit(lessons, first_caches(lessons))
    model = lessons.model(state.weights for state in states)
    scores = np.array([model.best(tiles_of(each), lessons.windows(0)).scores for each in maxima])
    assert ((scores > 0) == (labels > 0)).mean() > 0.85
    held_out = held_out_scores(lessons, [state.cache for state in states], lessons.folds(3))
    trained = lessons.best(model, np.arange(45)).scores
    assert 0 < (held_out * lessons.labels).mean() < (trained * lessons.labels).mean()


def test_neither_threads_nor_an_interruption_change_the_result():
    lessons, kept = lessons_of(FULL, 18), Kept()
    whole = Regions(rounds=3).fit(lessons, first_caches(lessons))
    lessons, kept.room = replace(lessons, checkpoints=kept, workers=Workers(3)), 3
    with pytest.raises(KeyboardInterrupt):  # between the two classes of the second round
        Regions(rounds=3).fit(lessons, first_caches(lessons))
    kept.room = np.inf
    for one, other in zip(
        whole, Regions(rounds=3).fit(lessons, first_caches(lessons)), strict=True
    ):
        assert (one.weights == other.weights).all()
        assert (one.objectives == other.objectives).all()


def test_exemplar_classifiers_are_those_of_equation_6():
    rng = np.random.default_rng(0)
    usual, chosen = rng.random((2, 12, 30)).astype(np.float32)
    covariance = np.cov(usual.T, bias=True)
    covariance += exemplars.RIDGE * covariance.trace() / 30 * np.eye(30)
    expected = np.linalg.solve(covariance, (chosen - usual.mean(axis=0)).T).T
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert exemplars.Background.of(usual).classifiers(chosen) == pytest.approx(expected, abs=1e-4)


def test_exemplars_that_are_alike_or_tell_nothing_are_dropped():
    angles = np.arccos([1, 0.41, 0.39, -1])
    assert exemplars.dissimilar(np.c_[np.cos(angles), np.sin(angles)]).tolist() == [0, 2, 3]
    signs, scores = np.resize([1, -1], 200), np.random.default_rng(0).normal(size=(200, 8, 20))
    scores[:, 2, 13] += signs
    scores[:, 5, 4] -= signs
    assert set(exemplars.most_telling(scores, signs, 2)) == {4, 13}


def test_exemplars_give_like_backgrounds_one_label_wherever_they_lie():
    rng, signs = np.random.default_rng(0), np.resize([1, -1], (40, 1))
    maxima, has_sky_above = np.zeros((40, 8, 8, WORDS)), np.arange(40) % 4 == 0
    maxima[..., 4:8] = rng.integers(90, 100, (40, 8, 8, 4))
    maxima[has_sky_above, :2, :, :4] = maxima[~has_sky_above & (signs[:, 0] > 0), 6:, :, :4] = 127
    maxima[:, 4, 4, -1] = 127
    gallery = Gallery.of(list(map(tiles_of, maxima)))
    lessons = Lessons(FULL, gallery, [np.array([[0, 2, 6, 6]])], signs, 1.0)
    (cache,) = exemplars.with_exemplar_labels(lessons, first_caches(lessons))
    above, below = cache.labels[::4], cache.labels[2::4]
    sky, ground = np.r_[above[:, 5], below[:, 10]], np.r_[above[:, 10], below[:, 5]]
    usual = np.bincount(sky).argmax()
    assert (sky == usual).mean() > 0.8 > 0.2 > (ground == usual).mean()
    assert (cache.labels[:, [4, 7, 9]] == 8).all()  # there is no room at the left
    assert (cache.labels[:, :4] == range(4)).all()


def test_windows_that_agree_beat_a_lone_better_one():
    boxes = np.array([[0, 0, 2, 2], [4, 4, 9, 9], [4, 4, 10, 10], [5, 5, 10, 10]])
    scores = agreed(np.array([1, 0.95, 0.95, 0.95], np.float32), overlaps(boxes))
    assert (scores.argmax(), scores.max()) == (2, 1)


def test_corloc_is_the_share_of_images_whose_best_box_is_right():
    square, is_difficult = np.array([0.0, 0, 10, 10]), np.array([0, 0, 0, 0, 1], bool)
    objects = Objects(
        np.array([0, 1, 1, 2, 3]),
        square + 20 * np.c_[[0, 0, 1, 0, 0]],
        is_difficult,
        np.zeros(5, bool),
    )
    boxes = square + np.c_[[0, 20, 0, 40, 40, 0]]
    found = Detections(np.array([0, 1, 2, 2, 3, 4]), np.array([1, 1, 1, 2, 1, 9.0]), boxes)
    assert correct_localisation(found, objects) == pytest.approx(2 / 3)
    assert correct_localisation(found, objects[is_difficult]) is None


def test_retrieval_counts_the_regions_whose_labels_differ():
    windows = np.array([[2, 2, 6, 6]] * 4 + [[0, 2, 6, 6]])
    labels = np.tile(FULL.fixed_labels, (5, 1))
    labels[1, [0, 5]] = 3
    labels[2, 7] = labels[3, 1] = 0
    found = Choices(np.array([0, 9, 1, 2, 9.0]), windows, labels)
    order, distances = by_labels(found[0], found, FULL, 8)
    assert distances.tolist() == [0, 2, 1, 1, 3]
    assert order.tolist() == [0, 3, 2, 1, 4]

"""Suppression, candidates, moves, negatives and confidence."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from support import rngs

from vocrec.detection.confidence import Confidence
from vocrec.detection.corpus import Corpus, Truth
from vocrec.detection.found import Found, survivors
from vocrec.detection.regression import moved, moves
from vocrec.detection.selective import SelectiveSearch
from vocrec.detection.sizes import Sizes
from vocrec.detection.sliding import Shapes
from vocrec.evaluation.boxes import mirrored, overlap, sides
from vocrec.evaluation.detection import Objects, ranked_boxes


def random_boxes(rng, *shape):
    corners = rng.uniform(0, 60, (*shape, 2))
    return np.concatenate([corners, corners + rng.uniform(5, 50, corners.shape)], axis=-1)


def truth_of(images, classes, boxes, shape, difficult=(), crowd=()):
    marks = (np.isin(range(len(boxes)), each) for each in (difficult, crowd))
    objects = Objects(np.array(images), np.array(boxes, float), *marks)
    return Truth(objects, np.array(classes), np.zeros(shape, bool))


@given(rngs, st.sampled_from([1, 4]), st.sampled_from([1, 5, 99]), st.sampled_from([0, 0.3, 0.7]))
def test_suppression_agrees_with_opencv(rng, sets, most, limit):
    boxes, scores = random_boxes(rng, sets, 40), rng.random((4, 40))
    scores[scores < 0.2] = scores[2] = -np.inf
    classes, places = survivors(boxes, scores, most, limit)
    for k, own in enumerate(np.broadcast_to(boxes, (4, 40, 4))):
        expected = cv2.dnn.NMSBoxes(np.hstack([own[:, :2], sides(own)]), scores[k], 0, limit)
        assert places[classes == k].tolist() == list(expected)[:most]


@given(rngs)
def test_a_move_reaches_its_goal_and_a_mirror_undoes_itself(rng):
    boxes, goals = random_boxes(rng, 2, 5)
    assert moved(boxes, moves(boxes, goals)) == pytest.approx(goals)
    assert mirrored(mirrored(boxes, 120), 120) == pytest.approx(boxes)
    assert mirrored(np.array([[0, 1, 3, 5]]), 10).tolist() == [[7, 1, 10, 5]]


@given(rngs, st.sampled_from([1, 19]))
def test_sliding_takes_the_windows_that_stand_out_most(instruction_set, rng, classes):
    maps = rng.normal(0.05, 1, (14, 20, classes)).astype(np.float32)

    def contrast(left, top):
        inside = maps[top : top + 3, left : left + 3]
        outer = maps[max(0, top - 1) : top + 4, max(0, left - 1) : left + 4]
        rim = (outer.sum((0, 1)) - inside.sum((0, 1))) / (outer[..., 0].size - 9)
        return (inside.mean((0, 1)) - np.maximum(rim, 0)).max()

    windows = Shapes.of(np.array([[0, 0, 3, 3]])).best(maps, 5)
    expected = sorted(contrast(*place) for place in np.ndindex(18, 12))[-5:]
    assert sorted(contrast(*window[:2]) for window in windows) == pytest.approx(expected, abs=1e-4)


def test_a_size_is_as_usual_as_its_gaussian_says():
    boxes = random_boxes(np.random.default_rng(0), 50) * [1, 1, 1.5, 1]
    logs, usual = np.log(sides(boxes)), Sizes.fit(truth_of([0] * 50, [0] * 50, boxes, (1, 1)))
    gaussian = multivariate_normal(logs.mean(axis=0), np.cov(logs.T, ddof=0) + 0.05 * np.eye(2))
    assert usual(boxes)[0] == pytest.approx(gaussian.logpdf(logs) - gaussian.logpdf(gaussian.mean))


def test_selective_search_frames_a_plain_object_and_repeats_itself():
    image = np.full((300, 400, 3), 200, np.uint8)
    image[100:220, 60:200] = 200, 20, 20
    boxes = SelectiveSearch(50)(image)
    assert overlap(boxes, np.array([60, 100, 200, 220])).max() > 0.9
    assert np.array_equal(boxes, SelectiveSearch(50)(image))


def test_which_windows_are_negatives():
    boxes = [[0, 0, 10, 10], [0, 0, 10, 10], [0, 0, 100, 100]]
    truth = truth_of([0, 0, 0], [0, 1, 2], boxes, (2, 4), difficult=[1, 2], crowd=[2])
    truth.unboxed[0, 3] = True
    windows = np.array([[[0, 0, 10, 4.1], [0, 0, 10, 3.9], [200, 0, 210, 10]]])
    negatives = truth.negatives(0, np.arange(4)[:, None], windows, 0.4)
    assert negatives.tolist() == [[0, 1, 1], [0, 1, 1], [0, 0, 1], [0, 0, 0]]
    assert truth.negatives(1, np.arange(4)[:, None], windows, 0.4).all()


def test_scarce_room_goes_to_all_classes_and_to_originals_first():
    truth = truth_of(
        [0] * 6 + [1] * 6, [0, 0, 0, 0, 1, 1] * 2, [[0, 0, 9, 9]] * 12, (2, 2), [5, 11]
    )
    corpus = Corpus(None, truth, np.zeros(2, int), originals=1)
    assert corpus.examples(99).sum() == 10
    chosen = np.flatnonzero(corpus.examples(5))
    assert chosen[3:].tolist() == [4, 10] and chosen[2] < 4


@pytest.mark.parametrize(("signal", "least", "most"), [(0.3, 0.1, 1), (0, -0.02, 0.02)])
def test_context_helps_only_if_it_knows_something(signal, least, most):
    def sample(rng, count=3000):
        is_right = rng.random(count) < 0.2
        boxes = np.tile([0.0, 0, 9, 9], (count, 1))
        scores = rng.normal(is_right * 1.0)[:, None]
        context = np.clip(rng.normal(0.3 + signal * is_right, 0.15, (2, count)).T, 0, 1)
        right = np.flatnonzero(is_right)
        truth = truth_of(right, 0 * right, boxes[right], (count, 2))
        return Found(np.arange(count), np.zeros(count, int), boxes, scores), context, truth

    rng = np.random.default_rng(0)
    confidence, (found, context, truth) = Confidence.fit(*sample(rng)), sample(rng)
    ranked = confidence(found, context)
    after, before = (ranked_boxes(ranked.ranked_by(k), truth.objects).ap.area for k in (0, 1))
    assert least < after - before < most
    probabilities = 1 / (1 + np.exp(-ranked.scores[:, 0]))
    assert probabilities.mean() == pytest.approx(len(truth.classes) / 3000, abs=0.03)

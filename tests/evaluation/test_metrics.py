import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from support import rngs

from vocrec.evaluation.accuracy import class_shares, confusion_counts, true_ranks
from vocrec.evaluation.boxes import from_devkit
from vocrec.evaluation.detection import Detections, Objects, ranked_boxes
from vocrec.evaluation.localisation import best_boxes, located, top5_metrics
from vocrec.evaluation.precision import average_precision, classification_ap


def naive_ap(outcomes, positives):
    """From ranked outcomes: 1 true, -1 false, 0 ignored."""
    curve, true, false = [], 0, 0
    for outcome in outcomes:
        true, false = true + (outcome > 0), false + (outcome < 0)
        if true + false:
            curve.append((true / positives, true / (true + false)))

    def best(recall):
        return max((p for r, p in curve if r >= recall), default=0)

    thresholds = [0, 0.1, 0.2, 0.30000000000000004, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
    area = sum(best(k / positives) for k in range(1, positives + 1)) / positives
    return pytest.approx((sum(map(best, thresholds)) / 11, area))


@given(rng=rngs, count=st.integers(1, 60))
def test_classification_equals_the_naive_version(rng, count):
    scores, labels = rng.choice([-np.inf, 0, 1, 2, 3], count), rng.integers(-1, 2, count)
    labels[rng.integers(count)] = 1
    ranked = [labels[i] for i in sorted(range(count), key=lambda i: -scores[i])]
    ap = classification_ap(scores, labels)
    assert (ap.eleven_point, ap.area) == naive_ap(ranked, (labels > 0).sum())


@pytest.mark.parametrize(("found", "points"), [(0, 0), (1, 2), (3, 3), (6, 7), (7, 8), (10, 11)])
def test_recall_thresholds_are_matlabs(found, points):
    assert average_precision(np.ones(found, bool), 10).eleven_point == pytest.approx(points / 11)


def test_a_class_without_positives_has_no_ap():
    assert classification_ap(np.arange(3.0), np.array([-1, 0, -1])) is None


def pixels(box):
    return {(x, y) for x in range(box[0], box[2] + 1) for y in range(box[1], box[3] + 1)}


@given(rng=rngs, found=st.integers(0, 80), present=st.integers(1, 15))
def test_detection_equals_the_naive_version(rng, found, present):
    def boxes(count):
        corners = rng.integers(1, 4, (count, 2))
        return np.hstack([corners, corners + rng.integers(1, 4, (count, 2))])

    images, guesses, scores = rng.integers(0, 4, found), boxes(found), rng.integers(0, 5, found)
    homes, truths, difficult = (
        rng.integers(0, 3, present),
        boxes(present),
        rng.random(present) < 0.3,
    )
    difficult[0] = False

    outcomes, taken = [], set()
    for i in sorted(range(found), key=lambda i: -scores[i]):
        guess = pixels(guesses[i])
        overlaps = [
            len(guess & pixels(truth)) / len(guess | pixels(truth)) * (home == images[i])
            for home, truth in zip(homes, truths, strict=True)
        ]
        best = int(np.argmax(overlaps))
        if overlaps[best] < 0.5:
            outcomes.append(-1)
        else:
            outcomes.append(0 if difficult[best] else -1 if best in taken else 1)
            taken.add(best)

    ap = ranked_boxes(
        Detections(images, scores, from_devkit(guesses)),
        Objects(homes, from_devkit(truths), difficult, np.zeros(present, bool)),
    ).ap
    assert (ap.eleven_point, ap.area) == naive_ap(outcomes, (~difficult).sum())


def test_detections_inside_a_crowd_are_ignored_unless_they_find_an_object():
    truth = np.array([[0, 0, 100, 100], [10, 10, 20, 20], [200, 0, 210, 10]], float)
    objects = Objects(np.zeros(3, int), truth, *[np.array([True, False, False])] * 2)
    inside, astray = [[50, 50, 55, 55], [60, 60, 70, 70]], [[96, 0, 106, 10]]
    boxes = np.array([*inside, truth[1], *astray, truth[2]], float)
    ap = ranked_boxes(Detections(np.zeros(5, int), -np.arange(5.0), boxes), objects).ap
    assert (ap.eleven_point, ap.area) == naive_ap([0, 0, 1, -1, 1], 2)


@given(rng=rngs, classes=st.integers(6, 12))
def test_accuracies_and_confusion_equal_scikit_learns(rng, classes):
    truth = np.concatenate([np.arange(classes), rng.integers(classes, size=50)])
    scores = rng.normal(size=(len(truth), classes)) + np.eye(classes)[truth]
    top1, top5 = (class_shares(true_ranks(scores, truth) < k, truth, classes) for k in (1, 5))
    guesses, weights = scores.argmax(axis=1), 1 / np.bincount(truth)[truth]
    assert np.mean(top1) == pytest.approx(metrics.balanced_accuracy_score(truth, guesses))
    assert np.mean(top5) == pytest.approx(
        metrics.top_k_accuracy_score(truth, scores, k=5, sample_weight=weights)
    )
    assert (confusion_counts(scores, truth) == metrics.confusion_matrix(truth, guesses)).all()


def test_ties_and_missing_scores_earn_no_free_accuracy():
    scores, truth = np.array([[0, 0], [0, 0], [-np.inf, -np.inf]]), np.array([0, 1, 0])
    assert class_shares(true_ranks(scores, truth) < 1, truth, 3) == [0.5, 0, None]
    assert confusion_counts(scores, truth).tolist() == [[1, 0], [1, 0]]


def test_ilsvrcs_errors_count_images_and_not_classes():
    scores = np.tile(-np.arange(7.0), (5, 1))  # the guesses are always the first five classes
    truth, is_located = np.array([0, 0, 0, 4, 5]), np.array([1, 1, 0, 0, 1], bool)
    metrics = top5_metrics(list("abcdefg"), scores, truth, is_located, np.ones(5, bool))
    assert {m.name: m.value for m in metrics} == pytest.approx(
        {"error_cls": 1 / 5, "error_det": 3 / 5, "acc_det": 2 / 4}
    )


def test_only_an_images_best_box_can_locate_it():
    right, wrong = [0, 0, 10, 10], [0, 0, 10, 21]
    boxes = np.array([right, wrong, right, wrong], float)
    found = Detections(np.array([0, 0, 1, 1]), np.array([1, 2, 4, 3.0]), boxes)
    objects = Objects(np.arange(3), np.array([right] * 3, float), *np.zeros((2, 3), bool))
    scores, best = best_boxes(found, 3)
    assert scores.tolist() == [2, 4, -np.inf] and located(best, objects).tolist() == [1]

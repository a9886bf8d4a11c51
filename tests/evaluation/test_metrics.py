import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import rngs

from vocrec.evaluation.boxes import from_devkit
from vocrec.evaluation.detection import Detections, Objects, detection_ap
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

    ap = detection_ap(
        Detections(images, scores, from_devkit(guesses)),
        Objects(homes, from_devkit(truths), difficult),
    )
    assert (ap.eleven_point, ap.area) == naive_ap(outcomes, (~difficult).sum())

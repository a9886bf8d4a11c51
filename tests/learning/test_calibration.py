import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from support import rngs

from vocrec.learning.calibration import Calibration


@given(rng=rngs, slope=st.floats(0.5, 5))
def test_the_true_temperature_is_recovered(rng, slope):
    scores = rng.normal(-1, 1, (5000, 4))
    truth = softmax(slope * scores, axis=1)
    calibration = Calibration.fit(scores, 2 * rng.multinomial(1, truth) - 1)
    predicted = calibration(scores)
    assert calibration.exclusive and np.abs(predicted.probabilities - truth).mean() < 0.01
    assert (predicted.present.argmax(axis=1) == scores.argmax(axis=1)).all()


@given(rng=rngs)
def test_sigmoids_approach_logistic_regression_and_ignore_open_labels(rng):
    scores = rng.normal(size=(8000, 3))
    labels = np.where(rng.random(scores.shape) < expit(scores * [1, 2, 3] - [2, 0, 1]), 1, -1)
    labels[:2000], scores[:2000] = 0, 9
    found = Calibration.fit(scores, labels)(scores).probabilities[2000:]
    for ours, column, known in zip(found.T, scores[2000:].T, labels[2000:].T, strict=True):
        peer = LogisticRegression(alpha=1e-6).fit(column[:, None], known)
        np.testing.assert_allclose(ours, peer.predict_proba(column[:, None])[:, 1], atol=0.01)


@pytest.mark.parametrize("labels", [[[1, -1], [-1, 1]], [[1, 1], [-1, -1]]])
def test_a_few_separated_images_give_no_certainty(labels):
    labels = np.repeat(labels, 3, axis=0)
    probabilities = Calibration.fit(labels * 1.0, labels)(labels * 1.0).probabilities
    np.testing.assert_allclose(probabilities, np.where(labels > 0, 0.8, 0.2), atol=0.01)


def test_useless_scores_give_the_base_rate_and_never_reverse_the_ranking():
    labels = np.where(np.arange(100) < 20, 1, -1)[:, None]
    probabilities = Calibration.fit(-1.0 * labels, labels)(np.array([[-1.0], [1]])).probabilities
    assert 0.18 < probabilities[0, 0] < probabilities[1, 0] < 0.23

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import bootstrap
from support import rngs

from vocrec.evaluation.bootstrap import (
    DRAWS,
    Estimate,
    draw_weights,
    mean_of_known,
    resampled_ap,
    resampled_share,
)
from vocrec.evaluation.precision import Ranked, average_precision, ranked_images

WEIGHTS = draw_weights([str(number) for number in range(400)])


@given(rng=rngs, items=st.integers(0, 40), unfound=st.integers(0, 3))
def test_a_draw_equals_the_ap_of_the_repeated_items(rng, items, unfound):
    images, hits = rng.integers(12, size=items), rng.random(items) < 0.4
    sought = np.append(images[hits], rng.integers(12, size=unfound))
    ranked, weights = Ranked(np.arange(items), images, hits, sought), WEIGHTS[:12, :25]
    eleven, area = (resampled_ap(ranked, weights, eleven_point=rule) for rule in (True, False))
    for draw, times in enumerate(weights.T.astype(int)):
        ap = average_precision(hits.repeat(times[images]), times[sought].sum())
        expected = (ap.eleven_point, ap.area) if ap else (np.nan, np.nan)
        assert (eleven[draw], area[draw]) == pytest.approx(expected, nan_ok=True)


def test_an_images_weights_depend_on_its_name_alone():
    assert (draw_weights(["7", "x", "7"])[::2] == WEIGHTS[7]).all()
    assert WEIGHTS.shape == (400, DRAWS) and len(np.unique(WEIGHTS, axis=0)) == 400
    assert (WEIGHTS.mean(), WEIGHTS.var()) == pytest.approx((1, 1), abs=0.02)


def test_intervals_of_a_share_and_of_a_difference_agree_with_scipys():
    rng = np.random.default_rng(0)
    first = rng.random(400) < 0.7
    second = first ^ (rng.random(400) < 0.1)
    a, b = (
        Estimate(each.mean(), resampled_share(each, np.ones(400, bool), WEIGHTS))
        for each in (first, second)
    )
    for ours, sample in ((a, 1.0 * first), (b - a, 1.0 * second - first)):
        theirs = bootstrap([sample], np.mean, method="percentile", rng=rng).confidence_interval
        assert ours.interval == pytest.approx(theirs, abs=0.006)


@pytest.mark.parametrize("rule", ["eleven_point", "area"])
def test_the_interval_of_a_map_covers_its_expectation(rule):
    """With 15 positives a class, where the draws' own percentiles are too high."""
    rng, estimates = np.random.default_rng(1), []
    for _ in range(100):
        labels = np.where(rng.random((8, 150)) < 0.1, 1, -1)
        rankings = [*map(ranked_images, rng.normal(labels * 0.9), labels, strict=True)]
        weights = WEIGHTS[rng.permutation(400)[:150], :200]
        draws = [resampled_ap(each, weights, eleven_point=rule != "area") for each in rankings]
        value = np.mean([getattr(each.ap, rule) for each in rankings])
        estimates.append(Estimate(value, mean_of_known(np.array(draws))))
    expected = np.mean([each.value for each in estimates])
    assert 88 <= sum(each.interval[0] <= expected <= each.interval[1] for each in estimates) < 100


def test_a_draw_that_lacks_a_class_has_the_mean_of_the_others():
    draws = np.array([[1, np.nan, np.nan], [0, 0.5, np.nan]])
    assert mean_of_known(draws, np.array([3, 1])) == pytest.approx([0.75, 0.5, np.nan], nan_ok=True)
    assert Estimate(0.5, draws[1, 2:]).interval is None

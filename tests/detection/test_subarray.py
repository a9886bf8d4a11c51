from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import rngs

from vocrec.detection.subarray import best_windows
from vocrec.errors import InputError


def total(values, window):
    left, top, right, bottom = window
    return values[top:bottom, left:right].sum()


def brute_force(values):
    down, across = (combinations(range(side + 1), 2) for side in values.shape)
    return max(total(values, (a, t, b, u)) for (t, u), (a, b) in product(down, across))


@given(
    rngs,
    st.sampled_from([(1, 1), (1, 9), (9, 1), (2, 3), (5, 7), (11, 6)]),
    st.sampled_from([1, 3, 17]),
    st.sampled_from([-30, -3, 0, 3, 30]),  # from all negative to all positive
)
def test_the_search_equals_brute_force(instruction_set, rng, shape, count, mean):
    maps = (rng.integers(-9, 10, (*shape, count)) + mean).astype(np.float32)  # sums are exact
    windows, sums = best_windows(maps, 3)
    for values, own_windows, own_sums in zip(np.moveaxis(maps, 2, 0), windows, sums, strict=True):
        for window, found in zip(own_windows, own_sums, strict=True):
            assert (window[2:] > window[:2]).all()
            assert found == total(values, window) == brute_force(values)
            inside = values[window[1] : window[3], window[0] : window[2]]
            inside[inside > 0] = 0


@given(rngs)
def test_the_search_on_real_numbers(instruction_set, rng):
    values = rng.normal(-0.1, 1, (13, 10))
    windows, sums = best_windows(values[..., None])
    assert [sums.item(), total(values, windows[0, 0])] == pytest.approx(
        [brute_force(values)] * 2, abs=1e-4
    )


def test_a_window_takes_no_empty_margin():
    values = np.zeros((9, 9, 1))
    values[3:5, 2:6] = 1
    assert best_windows(values)[0].tolist() == [[[2, 3, 6, 5]]]


@pytest.mark.parametrize(
    "maps", [np.zeros((0, 2, 1)), np.zeros((2, 2)), np.full((2, 2, 1), np.nan)]
)
def test_bad_maps_are_refused(maps):
    with pytest.raises(InputError, match="finite maps"):
        best_windows(maps)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import random_mixture, rngs

from vocrec.coding.codes import Codes
from vocrec.detection.filters import Filters
from vocrec.detection.histograms import Histograms
from vocrec.detection.scene import Channel, Scene
from vocrec.learning.kernels import chi2


def random_windows(rng, words, points):
    size = tuple(rng.integers(1, 70, 2).tolist())

    def channel(count):
        positions = rng.integers(0, size, (points, 2)).astype(np.float32)
        codes = Codes.of((count * rng.random((points, 1)) ** 2).astype(np.uint16))
        return Channel(
            random_mixture(rng, count, 2), positions, positions, codes, 0, 1 / len(words)
        )

    scene = Scene(tuple(map(channel, words)), size, int(rng.integers(2, 12)))
    corners = np.sort(rng.uniform(0, size, (6, 2, 2)), axis=1).reshape(6, 4)
    return Histograms(scene, np.vstack([[0, 0, *size], corners]))


def naive_roots(scene, box):
    left, top, right, bottom = scene.lines(box)
    lines, parts = [top + round((bottom - top) * k / 3) for k in range(4)], []
    for band in range(3):
        for channel in scene.channels:
            x, y = (channel.positions.T + 0.5) // scene.pitch
            inside = (left <= x) & (x < right) & (lines[band] <= y) & (y < lines[band + 1])
            counts = np.bincount(channel.codes.words[inside], minlength=len(channel.mixture.priors))
            parts.append(np.sqrt(channel.share / 3 * counts / max(inside.sum(), 1)))
    return np.concatenate(parts).astype(np.float32)


WORDS = st.sampled_from([[1], [7, 3], [128], [300, 129]])


@given(rngs, WORDS, st.sampled_from([0, 5, 900]))
def test_the_vectors_products_are_near_the_chi_squared_kernel(rng, words, points):
    windows = random_windows(rng, words, points)
    vectors = windows.vectors().reshape(7, -1)
    roots = np.array([naive_roots(windows.scene, box) for box in windows.boxes])
    np.testing.assert_allclose(vectors @ vectors.T, chi2(roots, roots), atol=0.06)
    np.testing.assert_allclose(
        vectors[:, ::3], roots * vectors[0, ::3].sum() / (roots[0].sum() or 1), atol=1e-5
    )


@given(rngs, WORDS, st.sampled_from([0, 5, 900]), st.sampled_from([1, 20, 70]))
def test_scores_are_those_of_the_vectors(instruction_set, rng, words, points, outputs):
    windows = random_windows(rng, words, points)
    weights = rng.normal(size=(outputs, *windows.form.shape)).astype(np.float32)
    filters = Filters(weights, rng.normal(size=outputs).astype(np.float32), (3,))
    expected = np.tensordot(windows.vectors(), weights, [[1, 2, 3]] * 2) + filters.biases
    assert windows.scores(filters) == pytest.approx(expected, abs=1e-4)

"""Score maps and window vectors against Eq. 6.4 written out, and against the image's coding."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import draw, encode, random_mixture, rngs

from vocrec.coding.fisher import Fisher
from vocrec.detection.filters import Filters
from vocrec.detection.pointwise import score_maps
from vocrec.detection.scene import Channel, Scene
from vocrec.detection.subarray import best_windows
from vocrec.detection.windows import Grid, Windows
from vocrec.errors import InputError

#: Each channel's dimensions, and how many of them its vectors describe.
CHANNELS = st.sampled_from([[(3, 3)], [(16, 16), (5, 2)], [(4, 0)], [(21, 19), (32, 8), (2, 0)]])


def random_scene(rng, channels, points=None):
    size, words = tuple(rng.integers(1, 60, 2).tolist()), rng.integers(1, 6)

    def channel(dimensions, described):
        mixture = random_mixture(rng, words, dimensions)
        drawn = draw(rng, mixture, rng.choice([0, 7, 150]) if points is None else points)
        positions = rng.integers(0, size, (len(drawn), 2)).astype(np.float32)
        codes = mixture.expect(drawn, 0.01)[0]
        return Channel(mixture, positions, drawn, codes, described, 1 / len(channels))

    return Scene(tuple(channel(*each) for each in channels), size, int(rng.integers(2, 12)))


def random_filters(rng, scene, outputs, cells=1):
    weights = rng.normal(size=(outputs, cells, scene.words, sum(scene.lengths)))
    return Filters(weights.astype("f"), rng.normal(size=outputs).astype("f"), scene.lengths)


def summed(channel, box):
    """(words, values): the sum of the pointwise vectors in a box."""
    mixture, centres = channel.mixture, channel.positions + 0.5
    inside = ((centres >= box[:2]) & (centres < box[2:])).all(axis=1)
    gamma = (channel.codes.dense(len(mixture.priors)) / np.sqrt(mixture.priors))[..., None]
    z = (channel.points[:, None].astype(float) - mixture.means) / np.sqrt(mixture.variances)
    z = z[..., : channel.dimensions]
    vectors = np.concatenate([gamma * z, gamma * (z**2 - 1) / 2**0.5], -1) if z.shape[2] else gamma
    return vectors[inside].sum(axis=0)


def raw_score(scene, filters, box):
    vector = np.hstack([summed(channel, box) for channel in scene.channels])
    return (filters.weights[:, 0] * vector).sum(axis=(1, 2))


@given(rngs, CHANNELS, st.sampled_from([1, 20, 50, 100]))
def test_a_windows_score_is_the_sum_of_its_points(instruction_set, rng, channels, outputs):
    scene = random_scene(rng, channels)
    filters = random_filters(rng, scene, outputs)
    maps = score_maps(scene, filters)
    windows, sums = best_windows(maps)
    for k, box in list(enumerate(scene.boxes(windows[:, 0])))[-3:]:
        assert sums[k, 0] == pytest.approx(raw_score(scene, filters, box)[k], rel=1e-4, abs=1e-2)
    row, column = rng.integers(scene.shape)
    tile = scene.boxes(np.array([column, row, column + 1, row + 1]))
    assert maps[row, column] == pytest.approx(raw_score(scene, filters, tile), rel=1e-4, abs=1e-2)


def naive_vector(scene, box, grid):
    corner, side = box[:2] - grid.margin * (box[2:] - box[:2]), box[2:] - box[:2]
    step = side * (1 + 2 * grid.margin) / max(grid.cuts, 1)
    cells = [
        np.concatenate([corner + step * (x, y), corner + step * (x + 1, y + 1)])
        for y, x in product(range(grid.cuts), repeat=2)
    ]

    def part(channel, cell):
        sums = summed(channel, scene.boxes(scene.lines(cell)))
        roots = np.sign(sums) * np.sqrt(abs(sums))
        return roots / (np.linalg.norm(roots) or 1) * np.sqrt(channel.share / (1 + len(cells)))

    return [np.hstack([part(each, cell) for each in scene.channels]) for cell in [box, *cells]]


@given(rngs, CHANNELS, st.sampled_from([Grid(), Grid(2), Grid(3, 0.2)]), st.sampled_from([1, 70]))
def test_window_vectors_and_their_scores(instruction_set, rng, channels, grid, count):
    scene = random_scene(rng, channels)
    boxes = np.sort(rng.uniform(-5, np.add(scene.size, 5), (count, 2, 2)), axis=1).reshape(-1, 4)
    windows, filters = Windows(scene, boxes, grid), random_filters(rng, scene, 24, len(grid))
    vectors = windows.vectors()
    for box, vector in zip(boxes[:4], vectors, strict=False):
        # The square root magnifies the integrals' rounding near 0.
        assert vector == pytest.approx(np.array(naive_vector(scene, box, grid)), abs=2e-3)
    expected = vectors.reshape(count, -1) @ filters.weights.reshape(24, -1).T + filters.biases
    assert windows.scores(filters) == pytest.approx(expected, abs=1e-4)
    own = rng.integers(0, 24, count)
    assert windows.own_scores(filters, own) == pytest.approx(expected[range(count), own], abs=1e-4)


def test_the_whole_image_has_its_fisher_vector():
    scene = random_scene(np.random.default_rng(0), [(5, 5)], points=200)
    (channel,) = scene.channels
    fisher = encode(Fisher(), channel.mixture, channel.points).ravel()
    (vector,) = Windows(scene, np.array([[0.0, 0, *scene.size]])).vectors()
    assert (vector * abs(vector)).ravel() == pytest.approx(fisher / abs(fisher).sum(), abs=1e-5)


def test_what_does_not_belong_together_is_refused():
    rng = np.random.default_rng(0)
    scene = random_scene(rng, [(5, 5)])
    filters, box = random_filters(rng, scene, 2), np.array([[0.0, 0, 9, 9]])
    for mistake in (
        lambda: score_maps(scene.leading((2,)), filters),
        lambda: Windows(scene, box, Grid(2)).scores(filters),
        lambda: Windows(scene, box).own_scores(filters, np.array([2])),
        lambda: Windows(scene, box[:, ::-1]),
    ):
        with pytest.raises(InputError):
            mistake()

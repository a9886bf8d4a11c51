from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import rngs

from vocrec.errors import InputError
from vocrec.features.color import ColorMoments
from vocrec.features.hog import DenseHog
from vocrec.features.lbp import DenseLbp
from vocrec.features.opponent_sift import OpponentSift
from vocrec.features.sift import DenseSift

AROUND = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]
UNIFORM = [
    p for p in range(256) if sum((p >> i & 1) != (p >> (i + 1) % 8 & 1) for i in range(8)) <= 2
]


def window(image, top, left, side):
    """With the edge continued."""
    rows, columns = (
        np.clip(np.arange(side) + at, 0, n - 1)
        for at, n in zip((top, left), image.shape, strict=False)
    )
    return image[np.ix_(rows, columns)].astype(float)


def color_cell(image, top, left, side, size):
    pixels = window(image, top, left, side).reshape(-1, 3)
    return [*pixels.mean(axis=0), *(2 * pixels.std(axis=0))]


def lbp_cell(image, top, left, side, size):
    radius, centres = max(1, int(size / 4 + 0.5)), window(image, top, left, side)
    patterns = sum(
        (window(image, top + dy * radius, left + dx * radius, side) >= centres) * 2**bit
        for bit, (dy, dx) in enumerate(AROUND)
    )
    shares = [(patterns == pattern).mean() for pattern in UNIFORM]
    return 255 * np.sqrt([*shares, np.isin(patterns, UNIFORM, invert=True).mean()])


def hog_cell(image, top, left, side, size):
    pixels = window(image, top - side - 1, left - side - 1, 3 * side + 2)
    dx, dy = pixels[1:-1, 2:] - pixels[1:-1, :-2], pixels[2:, 1:-1] - pixels[:-2, 1:-1]
    distance = (np.arctan2(dy, dx)[..., None] * 9 / np.pi - np.arange(18) + 9) % 18 - 9
    votes = np.hypot(dx, dy)[..., None] * np.maximum(0, 1 - abs(distance))
    signed = votes.reshape(3, side, 3, side, 18).sum(axis=(1, 3))
    unsigned = signed[..., :9] + signed[..., 9:]
    norms = [
        np.sqrt((unsigned[y : y + 2, x : x + 2] ** 2).sum() + 1e-4) for y, x in np.ndindex(2, 2)
    ]
    clipped = np.minimum(np.hstack([signed[1, 1], unsigned[1, 1]]) / np.array(norms)[:, None], 0.2)
    return 512 * np.hstack([clipped.sum(axis=0) / 2, clipped[:, :18].sum(axis=1) / 18**0.5])


CELLS = {ColorMoments: color_cell, DenseHog: hog_cell, DenseLbp: lbp_cell}
FEATURES = [*CELLS, DenseSift, OpponentSift]


def noise(rng, shape, kind, levels=256):
    return rng.integers(0, levels, shape + (3,) * (kind.mode == "RGB"), np.uint8)


@pytest.mark.parametrize("kind", CELLS)
@given(
    rng=rngs,
    shape=st.tuples(st.integers(1, 70), st.integers(1, 90)),
    sizes=st.lists(st.integers(1, 11), min_size=1, max_size=3),
    step=st.integers(1, 13),
    levels=st.sampled_from([1, 3, 256]),
)
@example(rng=np.random.default_rng(0), shape=(63, 81), sizes=[4, 6, 8, 10], step=4, levels=256)
@example(rng=np.random.default_rng(0), shape=(385, 386), sizes=[128], step=1, levels=256)
def test_equals_the_naive_version(instruction_set, kind, rng, shape, sizes, step, levels):
    image, feature = noise(rng, shape, kind, levels), kind(tuple(sizes), step)
    points = feature(image)
    grid = DenseSift(tuple(sizes), step, min_contrast=0)(np.zeros(shape))
    np.testing.assert_array_equal(points.positions, grid.positions)
    of_point = [s.size for s in feature.scales(*shape[::-1]) for _ in range(s.rows * s.columns)]
    for i in {0, len(points) - 1, *rng.permutation(len(points))[:4]} if len(points) else ():
        size, side = of_point[i], 4 * of_point[i] // kind.side
        left, top = np.ceil(points.positions[i] - 2 * size).astype(int)
        cells = [
            CELLS[kind](image, top + y * side, left + x * side, side, size)
            for y, x in np.ndindex(kind.side, kind.side)
        ]
        np.testing.assert_allclose(
            points.descriptors[i], np.minimum(np.ravel(cells), 255), atol=0.7
        )


@pytest.mark.parametrize("kind", FEATURES)
def test_the_spatial_feature_appends_each_points_place(kind):
    image = noise(np.random.default_rng(0), (50, 100), kind)
    plain, located = kind()(image), kind(spatial=True)(image)
    assert located.descriptors.shape[1] == kind(spatial=True).dimensions == kind().dimensions + 2
    np.testing.assert_array_equal(located.descriptors[:, :-2], plain.descriptors)
    shares = (plain.positions + 0.5) / (100, 50)
    np.testing.assert_allclose(located.descriptors[:, -2:] + 0.5, 256 * shares, atol=0.501)


@pytest.mark.parametrize("kind", FEATURES)
def test_floats_and_views_give_the_same_as_bytes(kind):
    image = noise(np.random.default_rng(0), (60, 50), kind)
    for other in (image / 255, np.asfortranarray(image), image[::-1].copy()[::-1]):
        np.testing.assert_allclose(kind()(other).descriptors, kind()(image).descriptors, atol=1)


@pytest.mark.parametrize("kind", [ColorMoments, OpponentSift])
def test_colour_features_refuse_a_grey_image(kind):
    with pytest.raises(InputError, match="colour image"):
        kind()(np.zeros((50, 50), np.uint8))


def test_opponent_sift_is_sift_of_three_channels_at_the_grey_points(instruction_set):
    image = np.random.default_rng(0).random((60, 120, 3)) * np.linspace(0, 0.15, 120)[:, None]
    r, g, b = image.transpose(2, 0, 1)
    grey, sift = 0.3 * r + 0.59 * g + 0.11 * b, DenseSift((4, 6))
    channels = [
        grey,
        (r - g) / 2**0.5 + grey / 100 + 0.2,
        (r + g - 2 * b) / 6**0.5 + grey / 100 + 0.2,
    ]
    everywhere = [replace(sift, min_contrast=0)(channel) for channel in channels]
    points, rows = OpponentSift((4, 6))(image), sift(grey)
    np.testing.assert_array_equal(points.positions, rows.positions)
    kept = np.isin(*(each.descriptors.view("V128").ravel() for each in (everywhere[0], rows)))
    assert 0.1 < kept.mean() < 0.9
    expected = np.hstack([each.descriptors[kept] for each in everywhere])
    np.testing.assert_allclose(points.descriptors, expected, atol=1)


def test_opponent_sift_of_a_grey_photograph_repeats_the_grey_descriptor():
    grey = noise(np.random.default_rng(0), (50, 50), DenseSift)
    found = OpponentSift()(np.dstack([grey] * 3)).descriptors
    np.testing.assert_allclose(found, np.tile(DenseSift()(grey).descriptors, 3), atol=1)

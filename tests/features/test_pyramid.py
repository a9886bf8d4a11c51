import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from vocrec.errors import InputError
from vocrec.features.lbp import BINS
from vocrec.features.pyramid import ONE, HogPyramid, mirrored_cells

NEIGHBOURS = [(-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)]


def noise(seed, height, width):
    return np.random.default_rng(seed).uniform(0, 255, (height, width, 3)).astype(np.float32)


def tents(length, cell):
    """(cells, inner pixels): each pixel's share in each cell."""
    centres = (np.arange(max(1, int(length / cell + 0.5))) + 0.5) * cell
    return (1 - np.abs(np.arange(1, length - 1) + 0.5 - centres[:, None]) / cell).clip(0)


def histograms(bins, votes, count, cell):
    down, across = (tents(length + 2, cell) for length in bins.shape)
    return np.stack([down @ (votes * (bins == k)) @ across.T for k in range(count)], axis=2)


def strongest_gradients(image):
    gradients = (image[1:-1, 2:] - image[1:-1, :-2]) + 1j * (image[2:, 1:-1] - image[:-2, 1:-1])
    return np.take_along_axis(gradients, np.abs(gradients).argmax(axis=2)[..., None], 2)[..., 0]


def naive_hog(image, cell):
    best = strongest_gradients(image)
    signed = histograms(np.rint(np.angle(best) * 9 / np.pi) % 18, np.abs(best), 18, cell)
    unsigned = signed[..., :9] + signed[..., 9:]
    energy = np.pad((unsigned**2).sum(axis=2), 1, "edge")
    blocks = energy[:-1, :-1] + energy[:-1, 1:] + energy[1:, :-1] + energy[1:, 1:] + 1e-4
    norms = np.sqrt([blocks[:-1, :-1], blocks[:-1, 1:], blocks[1:, :-1], blocks[1:, 1:]])
    parts = np.minimum(np.dstack([signed, unsigned]) / norms[..., None], 0.2)
    return np.dstack([parts.sum(axis=0) / 2, *(parts[..., 18:].sum(axis=3) / 18**0.5)])


@given(seed=st.integers(0, 99), height=st.integers(3, 50), width=st.integers(3, 70))
@example(seed=62, height=3, width=62)
@pytest.mark.parametrize("cell", [4, 8])
def test_cells_equal_the_definition(instruction_set, cell, seed, height, width):
    image = noise(seed, height, width)
    cells = HogPyramid(cell, lbp=True).cells(image)
    # The arctangent is approximate, so a rare pixel between two bins takes the other.
    is_between = abs(np.angle(strongest_gradients(image)) * 9 / np.pi % 1 - 0.5) < 1e-4
    wrong = np.abs(cells[..., :31] - ONE * naive_hog(image, cell)) > 0.52
    assert wrong.sum() <= 24 + wrong.size // 100 + 48 * is_between.any()
    assert not cells[..., 31].any()

    grey = np.rint(image.mean(axis=2))
    around = [np.roll(grey, (-y, -x), (0, 1)) >= grey for y, x in NEIGHBOURS]
    bins = BINS[sum(each << k for k, each in enumerate(np.uint8(around)))][1:-1, 1:-1]
    roots = np.sqrt(histograms(bins, 1, 64, cell)) / cell
    assert cells[..., 32:] == pytest.approx(ONE / 2 * roots, abs=0.51)


@pytest.mark.parametrize("cell", [4, 8])
def test_hog_equals_vlfeats_to_the_rounding_of_a_byte(instruction_set, vlfeat, photos, cell):
    from cyvlfeat.hog import hog

    for path in photos[:3]:
        image = np.asarray(Image.open(path).convert("RGB"))
        theirs = hog(image.astype(np.float32), cell, variant="UoCTTI")
        errors = np.abs(HogPyramid(cell).cells(image)[..., :31] - ONE * theirs)[2:-2, 2:-2]
        assert errors.mean() < 0.26 and np.mean(errors > 0.51) < 2e-3


def test_a_mirror_image_has_the_mirrored_cells():
    features, image = HogPyramid(lbp=True), noise(0, 40, 56)
    difference = features.cells(image[:, ::-1]) - mirrored_cells(features.cells(image))
    assert np.abs(difference).max() <= 1


@pytest.mark.parametrize("zoom", [1, 1.5])
def test_a_spot_is_in_the_same_place_at_every_level(zoom):
    image = np.zeros((203, 301, 3), np.uint8)
    image[120:124, 200:204] = 255
    pyramid = HogPyramid(levels=3, zoom=zoom)(image)
    assert pyramid.pitches[::3] == pytest.approx(
        4 / zoom * 2 ** np.arange(len(pyramid.levels[::3]))
    )
    assert 6 <= pyramid.levels[-1, 2] <= 8
    for number, pitch in enumerate(pyramid.pitches):
        rows, columns = np.nonzero(pyramid.level(number).any(axis=2))
        assert [rows.mean() + 0.5, columns.mean() + 0.5] == pytest.approx(
            np.array([122, 202]) / pitch, abs=0.6
        )


def test_a_box_of_whole_cells_is_warped_to_those_cells():
    features, image = HogPyramid(), noise(1, 96, 120).astype(np.uint8)
    warped = features.warped(image, np.array([24.0, 16, 88, 64]), np.array([6, 8]))
    assert np.array_equal(warped[1:-1, 1:-1], features.cells(image)[3:7, 4:10])


@pytest.mark.parametrize("shape", [(1, 1), (2, 300), (30, 9), (50, 50)])
def test_any_image_has_a_level_for_roots_and_one_for_parts(shape):
    pyramid = HogPyramid(lbp=True)(noise(0, *shape).astype(np.uint8))
    assert pyramid.level(0).size and pyramid.level(10).size and pyramid.cells.min() >= 0


@pytest.mark.parametrize("settings", [{"cell": 6}, {"levels": 0}, {"zoom": 0.5}, {"zoom": np.nan}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        HogPyramid(**settings)

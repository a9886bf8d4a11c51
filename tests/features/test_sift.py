from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.ndimage import correlate1d, gaussian_filter
from support import cosines, rngs

from vocrec import simd
from vocrec.errors import InputError
from vocrec.features import sift
from vocrec.features.images import ImageLoader
from vocrec.features.sift import DenseSift


def naive_sift(image, sizes, step, magnification, root):
    """Positions, descriptors times 512, and contrasts, of every point."""
    found = []
    for size in sizes:
        offset = int(1.5 * (max(sizes) - size))
        if min(image.shape) <= offset + 3 * size:
            continue
        sigma = size / magnification
        smooth = gaussian_filter(image, sigma, mode="nearest", radius=int(np.ceil(4 * sigma)))
        dy, dx = np.gradient(smooth)
        distance = (np.arctan2(dy, dx)[..., None] * 4 / np.pi - np.arange(8) + 4) % 8 - 4
        planes = np.hypot(dx, dy)[..., None] * np.maximum(0, 1 - np.abs(distance))
        support = np.arange(1 - size, size) / size
        for axis in (0, 1):
            planes = correlate1d(planes, 1 - np.abs(support), axis, mode="nearest")
        window = [np.exp(-0.5 * ((support + b - 1.5) / 1.5) ** 2).mean() for b in range(4)]
        for y in range(offset, image.shape[0] - 3 * size, step):
            for x in range(offset, image.shape[1] - 3 * size, step):
                cells = planes[y : y + 4 * size : size, x : x + 4 * size : size]
                raw = (cells * np.outer(window, window)[..., None]).ravel()
                clipped = np.minimum(raw / np.linalg.norm(raw), 0.2)
                unit = (
                    np.sqrt(clipped / clipped.sum()) if root else clipped / np.linalg.norm(clipped)
                )
                contrast = raw.sum() / (3 * size + 1) ** 2
                found.append([x + 1.5 * size, y + 1.5 * size, *(512 * unit), contrast])
    table = np.reshape(found, (-1, 131))
    return table[:, :2], np.minimum(table[:, 2:-1], 255), table[:, -1]


@given(
    rng=rngs,
    shape=st.tuples(st.integers(1, 70), st.integers(1, 90)),
    sizes=st.lists(st.integers(1, 11), min_size=1, max_size=3),
    step=st.integers(1, 13),
    magnification=st.sampled_from([3, 6, 12]),
    root=st.booleans(),
)
@example(
    rng=np.random.default_rng(0),
    shape=(63, 81),
    sizes=[4, 6, 8, 10],
    step=4,
    magnification=6,
    root=True,
)
@example(
    rng=np.random.default_rng(0),
    shape=(390, 387),
    sizes=[128],
    step=1,
    magnification=12,
    root=False,
)
def test_equals_the_naive_version(instruction_set, rng, shape, sizes, step, magnification, root):
    image = rng.random(shape)
    positions, descriptors, _ = naive_sift(image, sizes, step, magnification, root)
    feature = DenseSift(tuple(sizes), step, magnification, min_contrast=0, root=root)
    points = feature(image)
    assert len(points) == feature.most_points(shape[1], shape[0])
    np.testing.assert_array_equal(points.positions, positions)
    # Half a unit is rounding. The rest is the arctangent's error, which a root magnifies near 0.
    np.testing.assert_allclose(points.descriptors, descriptors, atol=2 if root else 0.7)
    assert np.abs(points.descriptors - descriptors).sum() <= 0.27 * descriptors.size + 5


def test_drops_exactly_the_points_of_low_contrast(instruction_set):
    image = np.random.default_rng(0).random((60, 120)) * np.linspace(0, 0.1, 120)
    positions, _, contrast = naive_sift(image, (4, 6), 4, 12, True)
    assert 0.1 < (contrast >= 0.005).mean() < 0.9
    np.testing.assert_array_equal(DenseSift((4, 6))(image).positions, positions[contrast >= 0.005])


def test_a_blank_image_has_no_points_or_zero_descriptors(instruction_set):
    blank = np.full((50, 50), 200, np.uint8)
    assert len(DenseSift()(blank)) == 0
    assert DenseSift(min_contrast=0)(blank).descriptors.max() == 0


def test_every_instruction_set_gives_the_same_bytes(instruction_set, monkeypatch):
    image = np.random.default_rng(0).integers(0, 14, (150, 203), np.uint8)
    ours = DenseSift()(image)
    monkeypatch.setattr(sift, "_sift", simd.load_kernel("vocrec.features._sift", "baseline"))
    assert 0 < len(ours) < DenseSift().most_points(203, 150)
    np.testing.assert_array_equal(ours.descriptors, DenseSift()(image).descriptors)


@pytest.mark.parametrize(
    "image", [np.full((40, 40), np.nan), np.full((40, 40), 255.0), np.zeros((40, 40, 3), np.uint8)]
)
def test_refuses_what_is_not_a_grey_image(image):
    with pytest.raises(InputError, match="grey image"):
        DenseSift()(image)


@pytest.mark.parametrize("magnification", [6, 12])
def test_matches_vlfeat_on_photographs(vlfeat, photos, magnification):
    from cyvlfeat.sift import dsift

    similarities = []
    for photo in photos:
        image = ImageLoader()(photo).astype(np.float32) / 255
        scales = [
            dsift(
                gaussian_filter(image, size / magnification, mode="nearest"),
                step=4,
                size=size,
                bounds=[offset, offset, image.shape[0] - 1, image.shape[1] - 1],
                window_size=1.5,
                norm=True,
                fast=True,
                float_descriptors=True,
            )
            for size, offset in [(4, 9), (6, 6), (8, 3), (10, 0)]
        ]
        frames, theirs = map(np.concatenate, zip(*scales, strict=True))
        feature = DenseSift(magnification=magnification)
        ours = replace(feature, min_contrast=0, root=False)(image)
        np.testing.assert_array_equal(ours.positions, frames[:, [1, 0]])
        kept = frames[:, 2] >= 0.005
        assert abs(len(feature(image)) - kept.sum()) <= 0.001 * len(kept)
        similarities.append(cosines(ours.descriptors[kept], theirs[kept]))
    assert (np.concatenate(similarities) >= 0.999).mean() >= 0.999

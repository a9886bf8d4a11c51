import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import gennorm
from support import cosines, rngs

import vocrec as api
from vocrec.features.pca import Projection
from vocrec.pooling.saliency import SaliencyModel, Sun, generalised_gaussians


@given(rngs, st.integers(1, 5), st.integers(1, 3))
def test_a_map_is_the_negative_log_density_of_each_patch(instruction_set, rng, patch, step):
    sun, image = Sun(1, patch, step, 2), rng.integers(0, 256, (*rng.integers(1, 12, 2), 3), "B")
    basis = rng.normal(0, 0.01, (sun.dimensions, 2)).astype(np.float32)
    mean, shapes = np.zeros(sun.dimensions, np.float32), np.array([0.6, 1.7], np.float32)
    padded = np.pad(image, [(patch // 2, patch)] * 2 + [(0, 0)], "symmetric")

    def naive(y, x):
        responses = padded[y : y + patch, x : x + patch].ravel() @ basis
        return (gennorm.logpdf(0, shapes) - gennorm.logpdf(responses, shapes)).sum()

    rows, columns = (range((side - 1) % step // 2, side, step) for side in image.shape[:2])
    found = sun.map(SaliencyModel(Projection(mean, basis), shapes), image)
    np.testing.assert_allclose(found, [[naive(y, x) for x in columns] for y in rows], 1e-3, 1e-3)


def test_scales_and_shapes_are_recovered():
    shapes, scales = np.array([0.5, 1.0, 2.0]), np.array([0.2, 3.0, 1.0])
    responses = gennorm.rvs(shapes, scale=scales, size=(200_000, 3), random_state=0)
    np.testing.assert_allclose(generalised_gaussians(responses), [scales, shapes], rtol=0.05)


def test_the_filters_unmix_sparse_sources_and_ignore_brightness():
    rng = np.random.default_rng(0)
    sources, mixing = rng.laplace(size=(8000, 4)), rng.normal(0, 4, (4, 12))
    patches = np.rint(sources @ mixing + rng.uniform(100, 150, (8000, 1))).clip(0, 255).astype("B")
    model = Sun(patch=2, filters=4).fit(patches)
    likeness = abs(cosines(model.filters(patches).T[:, None], sources.T))
    assert sorted(likeness.argmax(axis=1)) == [0, 1, 2, 3] and likeness.max(axis=1).min() > 0.98
    np.testing.assert_allclose(model.shapes, 1, atol=0.15)
    np.testing.assert_allclose(model(patches[:9] + 10), model(patches[:9]), atol=0.01)


@pytest.mark.filterwarnings("error")
def test_blank_and_grey_training_images_still_give_a_model():
    sun, rng = Sun(patch=3, filters=20), np.random.default_rng(0)
    grey = np.repeat(rng.integers(0, 256, (500, 9), "B"), 3, axis=1)
    assert len(sun.fit(grey).shapes) == 8
    assert np.ptp(sun.fit(np.full((500, 27), 9, "B"))(grey)) == 0


def test_an_unusual_spot_in_a_photograph_is_salient(photos):
    sun, images = Sun(filters=24), [api.read_image(p, color=True, max_side=125) for p in photos]
    model = sun.fit(np.vstack([sun.patches(i).reshape(-1, sun.dimensions)[::5] for i in images]))
    for image in images[:3]:
        marked = image.copy()
        marked[40:48, 30:38] = np.kron(np.eye(2), np.ones((4, 4)))[..., None] * 255
        marked[40:48, 30:38, 1] = 255 - marked[40:48, 30:38, 0]
        assert sun.map(model, marked)[20:25, 15:20].max() > np.quantile(sun.map(model, image), 0.9)

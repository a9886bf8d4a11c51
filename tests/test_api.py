import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from support import ALBUM, ANGLES, naive_posteriors, stripes

import vocrec as api
from vocrec.coding.vq import Vq
from vocrec.datasets.pictures import ImageFile
from vocrec.features.sift import DenseSift
from vocrec.pooling.partition import Partition
from vocrec.pooling.pyramid import SpatialPyramid, WholeImage

KINDS = [*ANGLES] * 6
IMAGES = [np.asarray(stripes(number, kind)) for number, kind in enumerate(KINDS)]
SETTINGS = {"features": DenseSift(step=8), "sample_size": 4000, "pca_dim": 12, "gmm_size": 6}


def test_the_transformer_and_the_functions_make_the_command_lines_vectors(album, members):
    paths = [Path("album", name) for name in sorted(members(*ALBUM)["train"])]
    stored = {}
    for shard in Path(album("pool", "pooling=spm").json["artifact"]).glob("*.h5"):
        with h5py.File(shard, locking=False) as file:
            stored.update(zip(file["items"][:].astype(str), file["values/value"][:], strict=True))
    expected = [stored[ImageFile.of(path).digest] for path in paths]
    encoder = api.ImageEncoder(**SETTINGS, pooling=SpatialPyramid())
    np.testing.assert_array_equal(encoder.fit_transform(paths), expected)

    fitted, points = (
        encoder.vectors_.parts[0].vocabulary.value,
        api.dense_sift(api.read_image(paths[0]), step=8),
    )
    projected = fitted.projection(points.descriptors)
    vector = api.fisher_vector(projected, fitted.mixture, SpatialPyramid()(points))
    np.testing.assert_array_equal(vector.astype(np.float16), expected[0])


def test_the_functions_chain_into_a_classifier():
    descriptors = [api.dense_sift(image).descriptors for image in IMAGES]
    project = api.fit_pca(np.concatenate(descriptors), 8)
    points = [project(each) for each in descriptors]
    gmm = api.fit_gmm(np.concatenate(points), 4)
    expected, _ = naive_posteriors(gmm, points[0])
    np.testing.assert_allclose(api.posteriors(points[0], gmm), expected, atol=1e-3)
    vectors = np.array([api.fisher_vector(each, gmm) for each in points])
    labels = np.where(np.array(KINDS)[:, None] == [*ANGLES], 1, -1)
    svm = api.fit_svm(vectors[:12], labels[:12], c=10)
    assert (np.sign(vectors[12:] @ svm.weights.T + svm.biases) == labels[12:]).all()
    with pytest.raises(api.InputError, match="-1 for absent"):
        api.fit_svm(vectors, labels > 0)


@pytest.mark.parametrize(("images", "jobs"), [(IMAGES, None), (np.stack(IMAGES), 2)])
def test_a_grid_search_over_a_pipeline(images, jobs):
    pipeline = make_pipeline(api.ImageEncoder(**SETTINGS), LinearSVC())
    grid = {
        "imageencoder__gmm_size": [2, 5],
        "imageencoder__pooling": [WholeImage(), SpatialPyramid()],
    }
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=jobs, error_score="raise").fit(images, KINDS)
    best = search.best_estimator_[0]
    assert search.best_score_ == 1 and search.predict([stripes("new", "owl")]) == ["owl"]
    assert best.transform(images[:2]).shape == (2, best.pooling.cell_count * best.gmm_size * 24)


def test_descriptors_of_ones_own():
    rng, labels = np.random.default_rng(0), [0, 1] * 10
    sets = [rng.normal(0, 1 + label, (rng.integers(50, 90), 5)) for label in labels]
    pipeline = make_pipeline(
        api.DescriptorEncoder(gmm_size=3, random_state=np.random.RandomState(0)), LinearSVC()
    )
    assert cross_val_score(pipeline, sets, labels, cv=2, error_score="raise").mean() == 1
    encoder = pipeline[0].fit(sets)
    assert not encoder.transform([np.zeros((0, 5))]).any()
    with pytest.raises(api.InputError, match=r"\(points, 5\)"):
        encoder.transform([np.zeros((9, 4))])


def test_fitted_transformers_pickle_small_and_clone_unfitted():
    encoder = api.ImageEncoder(**SETTINGS).fit(IMAGES)
    saved = pickle.dumps(encoder)
    assert len(saved) < 30_000
    np.testing.assert_array_equal(pickle.loads(saved).transform(IMAGES), encoder.transform(IMAGES))
    with pytest.raises(NotFittedError):
        clone(encoder).transform(IMAGES)


def test_a_transformer_names_the_image_that_it_cannot_read(tmp_path):
    stripes(0).save(tmp_path / "cut.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "cut.jpg").read_bytes()[:900])
    for name in ("gone.jpg", "cut.jpg"):
        with pytest.raises(api.InputError, match=name):
            api.ImageEncoder(**SETTINGS).fit([*IMAGES, tmp_path / name])


def test_pooled_vector_names_what_is_wrong():
    points = np.random.default_rng(0).normal(size=(50, 4))
    words = api.fit_kmeans(points, 5)
    counts = np.bincount(cdist(points, words.means).argmin(axis=1))
    np.testing.assert_allclose(api.pooled_vector(points, words, Vq()) ** 2, counts / 50, rtol=1e-5)
    for arguments in [
        (words.means, Vq()),
        (words, "vq"),
        (words, Vq),
        (words, Vq(), Partition.whole(9)),
    ]:
        with pytest.raises(api.InputError):
            api.pooled_vector(points, *arguments)

"""Every feature, coding and classifier through the stages: fused, compressed and exported."""

import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image, ImageOps
from sklearn.metrics.pairwise import additive_chi2_kernel, euclidean_distances
from support import ALBUM, SMALL, TINY, assert_predict_agrees, listed, write, written_scores

import vocrec as api
from vocrec.coding.gmm import Mixture
from vocrec.coding.quantization import Codebook
from vocrec.coding.vq import Vq
from vocrec.datasets.demo import Demo
from vocrec.datasets.pictures import ImageFile
from vocrec.features.color import ColorMoments
from vocrec.features.sift import DenseSift
from vocrec.fusion import Fusion
from vocrec.learning import svm
from vocrec.store import reading

CONFIGS = Path(__file__).parents[2] / "configs"
TRAIN, TEST = (
    [f"images/JPEGImages/{number:06d}.jpg" for number in range(start, start + 40)]
    for start in (1, 41)
)


def options(group):
    return [f"{group}={path.stem}" for path in sorted((CONFIGS / group).glob("*.yaml"))]


def stored(folder, paths):
    """The rows of a `pool` artifact for these images."""
    rows = {}
    for shard in Path(folder).glob("*.h5"):
        with h5py.File(shard, locking=False) as file:
            rows.update(zip(file["items"][:].astype(str), file["values/value"][:], strict=True))
    return np.array([rows[ImageFile.of(Path(path)).digest] for path in paths])


def scores(summary):
    """(test images, classes), the classes in alphabetical order."""
    files = sorted(Path(summary["results"]).iterdir())
    return np.column_stack([np.loadtxt(file)[:, 1] for file in files])


#: Presets that train one. The tests of the tables and of context run them with a quick one.
WITH_DETECTOR = "ch4|ch5_(?!baseline)|ch6|best"


def labels(name):
    split = listed(Demo(root="images", images=80), name)
    return split.labels(sorted(split.classes))


def scores_under(kernel, cross):
    """Of SVMs at C = 3, given the kernel among training images and from test images to them."""
    return (cross + 1) @ svm.Svm(c=3).fit(kernel, labels("trainval")).coefficients.T


@pytest.mark.parametrize(
    "choice",
    [
        *(each for each in options("features") if "dinov2" not in each),  # see test_deep.py
        *(each + " coding.words=200" * ("_best" in each) for each in options("coding")),
        *(each for each in options("classifier") if not re.search("linear|regions", each)),
        *(each for each in options("experiment") if not re.search(f"{WITH_DETECTOR}|deep", each)),
        "gmm=kmeans",
        "classifier=chi2 classifier.map_order=1 compression=pq features=[hog,lbp] flip=true",
        "coding=fisher_supercoding compression=pq compression.fragment=7 features.spatial=true",
    ],
)
def test_each_method_learns_and_exports(stage, succeed, choice):
    settings = [*choice.split(), "gmm.size=24"]
    summary = stage("evaluate", *settings).json
    assert summary["other_metrics"][0]["value"] > (labels("test") > 0).mean() + 0.15  # chance
    stage("export", "model=m.h5", *settings)
    shutil.move(summary["results"], "kept")
    shutil.rmtree("runs")
    assert_predict_agrees(succeed, "kept", "images/JPEGImages/{}.jpg".format, 1e-3)
    assert api.load("m.h5").predict([write("bad.jpg", "")])[0].error


def test_a_second_gmm_coding_computes_no_posterior(stage, monkeypatch):
    stage("evaluate")
    monkeypatch.delattr(Mixture, "expect")
    for name in ("supercoding", "meanvector", "supervector", "vlad"):
        outcome = stage("evaluate", f"coding={name}")
        assert outcome.built == ["vectors", "gram", "classifier", "scores"]
    assert stage("evaluate", "coding=fisher_supercoding").built == ["classifier", "scores"]
    assert len(list(Path("runs/encode").iterdir())) == 1


def test_a_coding_with_words_of_its_own_neither_lends_nor_borrows(stage):
    fused = "coding=supercoding_best_match", "coding.words=20"
    assert stage("export", *fused, "model=m.h5").built.count("vocabulary") == 2
    assert stage("train", "coding=supercoding", "vocabulary=m.h5").built.count("codes") == 0
    lent = stage("train", fused[0], "coding.words=30", "vocabulary=m.h5").built
    assert (lent.count("vocabulary"), lent.count("codes")) == (1, 1)


def test_fused_codings_describe_and_encode_each_image_once(stage, monkeypatch):
    stage("train-gmm", "cache.budget=0")
    calls, describe, expect = [], DenseSift.__call__, Mixture.expect
    monkeypatch.setattr(DenseSift, "__call__", lambda *a: calls.append("sift") or describe(*a))
    monkeypatch.setattr(Mixture, "expect", lambda *a: calls.append("gmm") or expect(*a))
    stage("evaluate", "coding=fisher_supercoding", "cache.budget=0")
    assert calls.count("sift") == calls.count("gmm") == 80


def test_a_fusion_averages_the_kernels_of_its_parts_and_reuses_them(stage):
    train, test = [], []
    for name, weight in [("sift", 0.75), ("lbp", 0.25)]:
        folder = stage("pool", f"features={name}").json["artifact"]
        stage("train", f"features={name}")
        train.append(stored(folder, TRAIN).astype(float) * weight**0.5)
        test.append(stored(folder, TEST).astype(float) * weight**0.5)
    fused = stage("evaluate", "features=[sift,lbp]", "features.weights=[3,1]", "svm.c=3")
    assert fused.built == ["classifier", "scores"] and "DenseLbp" in fused.err
    train, test = np.hstack(train), np.hstack(test)
    np.testing.assert_allclose(
        scores(fused.json), scores_under(train @ train.T, test @ train.T), atol=0.01
    )


def test_a_part_follows_the_shared_keys_unless_it_has_its_own(stage):
    stage(
        "export",
        "model=m.h5",
        "features=sift_color",
        "features.root=false",
        "features.color.step=12",
    )
    expected = Fusion((DenseSift(step=8, root=False), ColorMoments(step=12)))
    assert api.load("m.h5").settings["features"] == expected


def test_a_fused_model_lends_all_its_vocabularies(stage):
    expected = written_scores(stage("evaluate", "features=sift_color").json)
    stage("export", "model=m.h5", "features=sift_color")
    again = stage("evaluate", "features=sift_color", "vocabulary=m.h5", "workdir=w")
    assert "vocabulary" not in again.built and written_scores(again.json) == expected


def test_the_features_of_a_fusion_share_the_descriptor_budget(stage):
    for _ in range(2):
        outcome = stage("extract", "features=sift_color", "cache.budget=15MB")
        assert outcome.planned("stream") == ["descriptors"]
        assert len(list(Path("runs/extract").glob("descriptors-*"))) == 1


def test_the_classifiers_own_pipeline_can_have_other_methods(stage):
    stage("pool", "coding=vlad")
    own = stage("pool", "coding=supercoding", "+coding@classifier.pipeline.coding=vlad")
    assert own.built == []
    stage("pool", "coding=vq", "norm.per_gaussian=true")
    named = "+classifier.pipeline.coding._target_=vocrec.coding.vq.Vq"
    own = stage(
        "pool", named, "+gmm@classifier.pipeline.gmm=kmeans", "classifier.pipeline.gmm.size=6"
    )
    assert own.built == []


def test_a_presets_keys_can_be_removed_for_other_methods(stage):
    stage("pool", "coding=vlad", "experiment=ch3_fisher")
    line = ["experiment=ch3_supercoding", "coding=vlad", "~coding.relevance", "~coding.weighted"]
    assert stage("pool", *line).built == []


def test_vectors_too_large_for_float16_are_refused(attempt, demo):
    raw = ["norm.l2=false", "norm.per_gaussian=false", "norm.power=1", "features.step=2"]
    assert "Set norm.l2=true" in attempt("pool", *SMALL, "coding=vlad", "gmm.size=3", *raw).err


def test_a_sweep_shows_the_times(stage):
    header, *jobs, table = stage("evaluate", "-m", "coding=fisher,vq", "timed=2").out.splitlines()
    assert header.split()[-2] == "ms_an_image" and all(float(job.split()[-2]) for job in jobs)
    assert "seconds_per_image" in Path(table.removeprefix("table: ")).read_text()


def test_kernel_classifiers_equal_svms_on_scikit_learns_kernels(stage):
    common = ["coding=vq", "gmm.size=40", "pooling=spm", "svm.c=3"]
    folder = stage("pool", *common).json["artifact"]
    train, test = (stored(folder, paths).astype(float) for paths in (TRAIN, TEST))
    width = euclidean_distances(train, squared=True).mean()
    kernels = {
        "chi2": lambda x: 1 + additive_chi2_kernel(x**2, train**2) / 2,
        "intersection": lambda x: np.minimum(x[:, None] ** 2, train**2).sum(axis=-1),
        "gaussian": lambda x: np.exp(-euclidean_distances(x, train, squared=True) / width),
    }
    expected = {name: scores_under(kernel(train), kernel(test)) for name, kernel in kernels.items()}
    for name in kernels:
        found = scores(stage("evaluate", *common, f"classifier={name}").json)
        np.testing.assert_allclose(found, expected[name], atol=0.01)
    mapped = stage("evaluate", *common, "classifier=chi2", "classifier.map_order=8")
    np.testing.assert_allclose(scores(mapped.json), expected["chi2"], atol=0.02)


def test_compression_stores_only_bytes_and_expands_a_block_at_a_time(stage, monkeypatch):
    settings = ["compression=pq", "pooling=spm", "svm.c=3"]
    codes = stage("pool", *settings).json["artifact"]
    assert not list(Path("runs/pool").glob("vectors-*"))
    train, test = stored(codes, TRAIN), stored(codes, TEST)
    assert train.dtype == np.uint8 and 32 * train.shape[1] == 4 * (8 * 6 * 2 * 12)
    with h5py.File(next(Path("runs/pool").glob("codebook-*/whole.h5")), locking=False) as file:
        train, test = (
            file["values/value.words"][:][each].reshape(40, -1) for each in (train, test)
        )

    widths, expand = [], Codebook.expand
    monkeypatch.setattr(reading, "BLOCK_BYTES", 40 * 4 * 100)
    monkeypatch.setattr(
        Codebook, "expand", lambda self, c: widths.append(c.shape[1]) or expand(self, c)
    )
    found = scores(stage("evaluate", *settings).json)
    assert 8 * max(widths) <= 100
    np.testing.assert_allclose(found, scores_under(train @ train.T, test @ train.T), atol=0.01)


def test_compression_reads_vectors_that_are_already_stored(stage):
    cold = written_scores(stage("evaluate", "compression=pq", "workdir=w").json)
    stage("pool")
    for earlier in ("extract/descriptors-*", "encode/*"):
        shutil.rmtree(next(Path("runs").glob(earlier)))
    warm = stage("evaluate", "compression=pq")
    assert "codes" not in warm.built and written_scores(warm.json) == cold


def test_flip_also_trains_on_each_mirror_image(album, succeed):
    for photo in Path("album").rglob("*.jpg"):
        write(Path("both", photo.parent.name, f"{photo.stem}.png"), Image.open(photo))
        write(
            Path("both", photo.parent.name, f"m{photo.stem}.png"),
            ImageOps.mirror(Image.open(photo)),
        )
    common = ["refit=all", "svm.c=3"]
    album("export", "model=flip.h5", "flip=true", *common)
    succeed(
        "export", ALBUM[0], "dataset.root=both", *TINY, "model=m.h5", "vocabulary=flip.h5", *common
    )
    flipped, explicit = (api.load(name).predict("both") for name in ("flip.h5", "m.h5"))
    for ours, theirs in zip(flipped, explicit, strict=True):
        assert ours.scores == pytest.approx(theirs.scores, abs=0.01)


def test_a_mirror_image_stays_in_its_originals_fold(stage, monkeypatch):
    seen, deal = [], svm.stratified_folds
    monkeypatch.setattr(svm, "stratified_folds", lambda *a: seen.append(deal(*a)) or seen[-1])
    stage("evaluate")
    outcome = stage("evaluate", "flip=true")
    assert "40 of 120 images" in outcome.err and outcome.json["train_images"] == 40
    np.testing.assert_array_equal(seen[-1][:40], seen[-1][40:])


def test_timing_does_not_depend_on_what_is_stored(stage, monkeypatch):
    stage("evaluate")
    calls, expect = [], Mixture.expect
    monkeypatch.setattr(Mixture, "expect", lambda *a: calls.append(1) or expect(*a))
    outcome = stage("evaluate", "timed=5")
    assert outcome.built == [] and len(calls) == 1 + 5 and "ms an image" in outcome.out
    assert outcome.json["bytes_per_image"] == 2 * 6 * 2 * 12


def test_the_transformer_gives_the_command_lines_vectors(stage):
    settings = ["coding=vq", "gmm.size=30"]
    folders = [
        stage("pool", *settings, f"features={f}").json["artifact"] for f in ("sift", "color")
    ]
    features = Fusion((DenseSift(step=8), ColorMoments(step=8)))
    encoder = api.ImageEncoder(
        features=features, coding=Vq(), pca_dim=12, gmm_size=30, sample_size=4000
    )
    expected = np.hstack([stored(folder, TEST) for folder in folders]).astype(float) / 2**0.5
    np.testing.assert_allclose(encoder.fit(TRAIN).transform(TEST), expected, atol=1e-6)

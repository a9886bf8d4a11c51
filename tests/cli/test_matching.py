"""Pooling by side information, through the stages and with an exported model."""

import shutil
from collections import Counter
from pathlib import Path

import h5py
import numpy as np
import pytest
from PIL import Image
from support import (
    ALBUM,
    ANGLES,
    QUICK_APPEARANCE,
    SMALL,
    TINY,
    assert_predict_agrees,
    stripes,
    write,
    written_scores,
)

import vocrec as api
from vocrec.coding.gmm import Posteriors
from vocrec.detection.appearance import Appearance
from vocrec.features.sift import DenseSift
from vocrec.pooling.guided import BalancedPyramid

OBJECTS = ["pooling=ghm_object", "detector=none", *QUICK_APPEARANCE]
MASKED = [*ALBUM, *TINY, "pooling=ghm_object", "side=folder", "side.root=masks"]


def in_demo(name):
    return f"images/JPEGImages/{name}.jpg"


def scores(summary):
    files = sorted(Path(summary["results"]).iterdir())
    return np.array([np.loadtxt(file, usecols=-1) for file in files])


@pytest.fixture
def masked(vocrec):
    """Each photo has stripes of every class. Only its mask tells which count."""
    for number, kind in ((n, k) for n in range(12) for k in ANGLES):
        order = np.random.default_rng([number, ord(kind[0])]).permutation(list(ANGLES))
        parts = [np.asarray(stripes(f"{kind}{number}", each, (64, 64))) for each in order]
        write(f"album/{kind}/{number}.jpg", Image.fromarray(np.hstack(parts)))
        write(f"masks/{kind}/{number}.png", Image.fromarray((order == kind)[None]))


@pytest.mark.parametrize(
    "choice",
    [
        "pooling=pmk coding=vq gmm.size=40 classifier=intersection",
        "pooling=ghm_saliency side.filters=8 coding=supercoding flip=true",
        "pooling=ghm_loc_saliency side.filters=8 classifier=mkl features=[sift,hog]",
    ],
)
def test_each_pooling_learns_and_exports(stage, succeed, choice):
    summary = stage("evaluate", *choice.split()).json
    assert summary["value"] > 0.5
    stage("export", "model=m.h5", *choice.split())
    assert_predict_agrees(succeed, summary["results"], in_demo, 1e-4)


def test_object_maps_beat_the_pyramid_and_the_model_makes_its_own(stage, succeed):
    line = ["pooling=ghm_obj_hierarchy", *OBJECTS[1:], "flip=true"]
    summary = stage("evaluate", *line, "draw=drawn").json
    assert summary["value"] > stage("evaluate", "pooling=spm", "flip=true").json["value"] + 0.03
    assert len(list(Path("drawn").glob("*.cells.jpg"))) == 24
    assert stage("export", "model=m.h5", *line).built == ["held-out-scores", "calibration"]
    assert_predict_agrees(succeed, summary["results"], in_demo, 1e-4)
    assert stage("evaluate", "model=m.h5").json["value"] == summary["value"]
    assert "build" not in stage("evaluate", *line, "threads=1").err.split()

    learned = stage("evaluate", *line, "classifier=mkl", "svm.c=3").json
    assert np.shape(learned["kernel_weights"]) == (8, 1, 8) and learned["value"] > 0.6
    mapped = stage("evaluate", *line, "classifier=chi2", "classifier.map_order=1", "coding=llc")
    assert mapped.json["value"] > 0.5


def test_training_maps_are_out_of_fold_and_no_class_repeats_the_coding(stage, monkeypatch):
    calls, models = Counter(), []

    def spy(kind, name, note):
        real = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda *given: (note(*given), real(*given))[1])

    spy(DenseSift, "__call__", lambda sift, _: calls.update(["sift"] * (sift.step == 8)))
    spy(Posteriors, "encode", lambda *_: calls.update(["posteriors"]))
    spy(Appearance, "find", lambda _, fitted, *__: models.append(fitted.filters.biases.tobytes()))
    stage("train", *OBJECTS, "cache.budget=0")
    assert calls == {"sift": 2 * 40, "posteriors": 40}  # once more, for the vocabulary's sample
    assert sorted(Counter(models).values()) == [13, 13, 14]
    stage("evaluate", *OBJECTS, "cache.budget=0")
    assert calls == {"sift": 3 * 40, "posteriors": 2 * 40}
    assert sorted(Counter(models).values()) == [13, 13, 14, 40]
    assert not list(Path("runs").glob("pool/vectors-*"))


def test_another_detector_keeps_its_pipeline_to_itself(stage, attempt):
    line = ["pooling=ghm_object", "side.appearance=null", "detector.rounds=0"]
    stage("encode")
    own = ["+detector.pipeline.gmm.size=5", "+detector.pipeline.sample.size=2000"]
    outcome = stage("export", "model=m.h5", *line, "detector=emas", *own)
    assert "codes" in outcome.planned("reuse")
    assert api.load("m.h5").settings["features"] == DenseSift(step=8)
    with h5py.File("m.h5", locking=False) as file:
        assert b"emas.Emas" in file["description"][()]
    assert "dpm.detector.Dpm" in attempt("train", *line, "--cfg", "job").out


def test_an_exported_detector_serves_other_images_and_never_its_own(stage, album, attempt):
    stage("export", "task=detection", "detector=emas", "detector.rounds=0", "model=d.h5")
    line = ["pooling=ghm_object", "side=model", "side.file=d.h5"]
    assert "does not detect cat, dog, owl" in attempt("evaluate", *ALBUM, *line).err
    assert "was trained on 40 images" in attempt("evaluate", *SMALL, *line).err
    assert "would replace" in attempt("export", *ALBUM, *line, "model=d.h5").err
    summary = album("evaluate", *line, "side.label=Stripes").json
    assert summary["value"] == 1
    album("export", "model=m.h5", *line, "side.label=stripes")
    Path("d.h5").unlink()
    assert api.load("m.h5").predict(stripes(99, "owl"))[0].label == "owl"


def test_masks_tell_what_the_pyramid_cannot(masked, succeed, attempt):
    assert succeed("evaluate", *ALBUM, *TINY, "pooling=spm").json["value"] < 0.7
    summary = succeed("evaluate", *MASKED).json
    assert summary["value"] == 1
    succeed("export", *MASKED, "model=m.h5")
    assert b"masks" not in Path("m.h5").read_bytes()
    shutil.move("masks", "moved (2)")
    assert succeed("evaluate", *MASKED, "side.root=moved (2)").built == []

    assert "Add side.root=DIR" in attempt("predict", "model=m.h5", "album").err
    line = ["model=m.h5", "side.root=moved (2)"]
    found = succeed("predict", *line, "album/owl", "draw=drawn").json["predictions"]
    assert {each["labels"][0] for each in found} == {"owl"}
    assert Image.open("drawn/0.jpg.cells.jpg").size == (5 * 196 - 4, 64)
    assert succeed("evaluate", *ALBUM, "side=folder", *line).json["value"] == 1
    (lost,) = api.load("m.h5").predict(stripes(0, "owl"), side_root="moved (2)")
    assert "found by its file's name" in lost.error


def test_a_changed_mask_is_never_served_from_the_cache(masked, succeed, members):
    before = succeed("evaluate", *MASKED).json
    name = Path("masks", min(members(*ALBUM)["test"])).with_suffix(".png")
    write(name, Image.fromarray(~np.asarray(Image.open(name))))
    after = succeed("evaluate", *MASKED)
    assert after.built == ["vectors", "scores"]
    assert (scores(before) != scores(after.json)).any(axis=0).sum() == 1


def test_each_class_may_have_maps_of_its_own(masked, succeed, attempt):
    shared = succeed("evaluate", *MASKED, "svm.c=1").json
    for kind in ANGLES:
        shutil.copytree("masks", f"each/{kind.upper()}")
    line = [*MASKED, "svm.c=1", "side.root=each"]
    assert "side.per_class=true" in attempt("evaluate", *line).err
    own = succeed("evaluate", *line, "side.per_class=true").json
    np.testing.assert_allclose(scores(own), scores(shared), atol=0.02)  # the points are rounded
    refused = attempt("evaluate", *line, "side.per_class=true", "classifier=chi2")
    assert "classifier.map_order=1" in refused.err and not refused.built


@pytest.mark.filterwarnings("error")
def test_flat_maps_give_the_pyramid_and_one_level_the_whole_image(masked, succeed):
    def results(*line):
        return written_scores(succeed("evaluate", *ALBUM, *TINY, *line).json)

    assert results(*MASKED[-3:], "pooling.levels=[1]") == results("pooling=global")
    for path in Path("masks").rglob("*.png"):
        write(path, Image.new("L", (5, 3), 77))
    grids = "pooling.grids=[1x1,3x1,2x2]"
    assert results("pooling=ghm_loc_saliency", *MASKED[-2:], grids) == results("pooling=spm")
    assert np.isfinite(scores(succeed("evaluate", *MASKED, "classifier=mkl").json)).all()


def test_learned_weights_go_to_the_cells_that_tell_and_stay_out_of_their_fold(masked, succeed):
    line = [*MASKED, "pooling.levels=[1,2]", "classifier=mkl", "classifier.p=1"]
    summary = succeed("evaluate", *line).json
    ((weights,),) = summary["kernel_weights"]
    assert sum(weights) == pytest.approx(1) and np.argmax(weights) == 2 and summary["value"] == 1
    one = [*ALBUM, *TINY, "svm.c=1"]
    learned, plain = (succeed("evaluate", *one, f"classifier={c}").json for c in ("mkl", "linear"))
    np.testing.assert_allclose(scores(learned), scores(plain), atol=0.005)


def test_the_estimator_pools_by_saliency():
    images = [stripes(number, "cat") for number in range(4)]
    encoder = api.ImageEncoder(pooling=BalancedPyramid(), pca_dim=4, gmm_size=2, sample_size=500)
    vectors = encoder.fit_transform(images)
    assert vectors.shape == (4, 5 * 16)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("side=saliency", "side has no effect"),
        ("pooling=ghm_object side=none", "needs maps"),
        ("pooling=ghm_saliency detector=dpm", "a detector has no effect"),
        ("pooling=ghm_saliency side.power=1", "side=objects"),
        ("pooling=ghm_object detector=none side.appearance=null", "needs a detector"),
        ("pooling=ghm_object detector.context=true", "without context"),
        ("pooling=ghm_object task=detection", "own maps"),
        ("pooling=ghm_object", "no boxes to train a detector on"),
        ("pooling=ghm_object side=folder", "side.root=DIR"),
        ("pooling=ghm_object side=folder side.root=nowhere", "does not exist"),
        ("pooling=ghm_object side=folder side.root=album", "without a map of their own"),
        ("pooling=ghm_object side=model", "side.file=FILE"),
        ("pooling=ghm_object pooling.levels=[2,3]", "a multiple"),
        ("pooling=ghm_saliency pooling.emphasis=1 classifier=mkl", "learns it"),
        ("pooling=spm draw=album/drawn", "lies in the data set"),
    ],
)
def test_a_mistake_gets_a_message_and_no_work(album, attempt, line, message):
    outcome = attempt("evaluate", *ALBUM, *line.split())
    assert outcome.code == 1 and message in outcome.err and not outcome.built

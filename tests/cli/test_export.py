import shutil
from pathlib import Path

import pytest
from support import ALBUM, SMALL, TINY, assert_predict_agrees, photograph, write, written_scores

import vocrec as api
from vocrec.store.keys import value_key


@pytest.mark.parametrize("settings", [[], ["pooling=spm", "svm.c=2", "image.max_side=150"]])
def test_predict_gives_the_scores_that_evaluate_used(stage, succeed, settings):
    summary = stage("evaluate", *settings).json
    assert stage("export", "model=m.h5", *settings).built == ["held-out-scores", "calibration"]
    shutil.move(summary["results"], "kept")
    shutil.rmtree("runs")
    for number in range(1, 41):
        Path(f"images/JPEGImages/{number:06d}.jpg").unlink()
    assert_predict_agrees(succeed, "kept", "images/JPEGImages/{}.jpg".format)
    assert not Path("runs").exists()


def test_the_same_on_real_photographs(succeed, real_data):
    root = real_data / "tiny-coco"
    coco = ["dataset=coco", f"dataset.root={root}", "pooling=spm", "gmm.size=32"]
    summary = succeed("evaluate", *coco).json
    succeed("export", *coco, "model=m.h5")
    assert_predict_agrees(succeed, summary["results"], root.joinpath)


def test_evaluating_the_model_equals_evaluating_the_run(stage, succeed):
    expected = stage("evaluate").json
    stage("export", "model=m.h5")
    again = stage("evaluate", "model=m.h5")
    assert again.built == [] and again.json["per_class"] == expected["per_class"]
    Path("images/ImageSets/Main/trainval.txt").unlink()
    cold = succeed("evaluate", *SMALL[:2], "model=m.h5", "workdir=w")
    assert cold.built == ["descriptors", "codes", "vectors", "scores"]
    assert written_scores(cold.json) == written_scores(expected)


def test_a_model_is_scored_on_all_of_a_new_folder_by_class_name(album, succeed):
    album("export", "model=m.h5")
    photograph("new", range(3))
    Path("new/cat").rename("new/CAT")
    Path("new/dog").rename("new/wolf")
    outcome = succeed("evaluate", "dataset=folder", "dataset.root=new", "model=m.h5")
    assert outcome.json["per_class"] == {"CAT": 1, "owl": 1, "wolf": None, "dog": None}
    assert outcome.json["confusion"]["counts"][2] == [0, 0, 0, 3]
    assert "no training example (n/a): wolf" in outcome.out


def test_a_model_is_never_scored_on_its_training_images(album, vocrec):
    album("export", "model=m.h5")
    outcome = album("evaluate", "model=m.h5", "workdir=w")
    assert outcome.json["test_images"] == 9 and "left out 27 test images" in outcome.out
    assert album("export", "model=m.h5", "refit=all").json["train_images"] == 36
    assert "would be too good" in vocrec("evaluate", *ALBUM, "model=m.h5").err


def test_refitting_takes_in_every_labelled_split(succeed):
    for split, kind in {"train": "cat", "all": "dog", "test": "owl"}.items():
        photograph(f"album/{split}", range(4), [kind])
    succeed("export", *ALBUM, *TINY, "model=m.h5", "refit=all")
    assert len(api.load("m.h5").trained_on) == 12
    assert api.load("m.h5").predict("album/test/owl/0.jpg")[0].labels == ("owl",)


def test_a_lent_vocabulary_leaves_only_new_images_to_encode(album, succeed):
    album("evaluate")
    album("export", "model=m.h5")
    photograph("album", range(12, 16))
    grown = succeed("evaluate", *ALBUM, "vocabulary=m.h5")
    assert grown.built == ["descriptors", "codes", "vectors", "gram", "classifier", "scores"]
    assert grown.err.count("12 of 48 images") == 3 and grown.json["value"] == 1

    old = api.load("m.h5")
    album("export", "vocabulary=m.h5", "model=m.h5", "refit=all", "pooling=spm")
    new = api.load("m.h5")
    assert value_key(new.fitted["vocabulary"].value) == value_key(old.fitted["vocabulary"].value)
    assert new.settings["gmm"].size == 6 and len(new.trained_on) == 48
    assert "trained on 12 test images" in album("evaluate", "vocabulary=m.h5").out


@pytest.mark.parametrize("use", ["model", "vocabulary"])
@pytest.mark.parametrize("setting", ["gmm.size=7", "features.step=5", "experiment=reference"])
def test_settings_that_a_model_would_overrule_are_refused(album, vocrec, use, setting):
    album("export", "model=m.h5")
    assert "m.h5 decides" in vocrec("evaluate", *ALBUM, f"{use}=m.h5", setting).err


def test_export_replaces_only_a_model(album, vocrec):
    write("notes.h5", "mine")
    assert "not a vocrec model" in vocrec("export", *ALBUM, "model=notes.h5").err
    assert Path("notes.h5").read_text() == "mine"


def test_jobs_of_a_sweep_cannot_overwrite_each_others_model(album, vocrec):
    sweep = ["export", "-m", *ALBUM, *TINY, "svm.c=1,2"]
    assert "another job of this sweep" in vocrec(*sweep, "model=m.h5").err
    assert vocrec(*sweep, "model=c${svm.c}.h5").code == 0
    assert [api.load(f"{name}.h5").settings["svm"].c for name in ("m", "c1", "c2")] == [1, 1, 2]


def test_a_model_made_with_vlfeat_predicts_through_it(vlfeat, album):
    album("export", "model=m.h5", "backend=vlfeat")
    assert isinstance(api.load("m.h5").output.scores.vectors.parts[0].coding, vlfeat.VlfeatFisher)
    assert api.load("m.h5").predict("album/dog/0.jpg")[0].label == "dog"

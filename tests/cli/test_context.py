"""`context` through the stages, with other systems' files, and with an exported model."""

import csv
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import (
    ALBUM,
    ANGLES,
    QUICK_APPEARANCE,
    QUICK_DPM,
    SMALL,
    TINY,
    assert_predict_agrees,
    write,
    written_scores,
)

import vocrec as api

THEIRS = "context.detections=their boxes (2)"


def in_demo(name):
    return f"images/JPEGImages/{name}.jpg"


def plain(summary):
    return summary["other_metrics"][-1]["value"]


@pytest.fixture
def theirs(demo):
    """Another system's files for both splits: a class's boxes, among those of others."""
    rng, sets = np.random.default_rng(0), demo / "ImageSets/Main"
    pattern = r"<name>(\w+)<.*?<xmin>(\d+)<.*?<ymin>(\d+)<.*?<xmax>(\d+)<.*?<ymax>(\d+)<"
    for split in ("trainval", "test"):
        ids = (sets / f"{split}.txt").read_text().split()
        texts = {name: (demo / f"Annotations/{name}.xml").read_text() for name in ids}
        objects = [(i, *each) for i in ids for each in re.findall(pattern, texts[i], re.S)]
        for kind in sorted({each[1] for each in objects}):
            own = [(i, " ".join(box)) for i, name, *box in objects if name == kind]
            lines = [f"{i} {rng.normal(90, 20)} {box}" for i, box in own]
            false = (objects[each] for each in rng.integers(len(objects), size=len(ids)))
            lines += [
                f"{i} {rng.normal(75, 20)} {' '.join(b)}" for i, name, *b in false if name != kind
            ]
            write(f"their boxes (2)/comp3_det_{split}_{kind}.txt", "\n".join(lines))
            lines = [f"{i} {rng.normal(3 * (i in dict(own)))}" for i in ids[1:]]
            write(f"their scores/comp1_cls_{split}_{kind}.txt", "\n".join(lines))


def test_the_whole_system_is_one_model_of_labels_and_boxes(stage, succeed):
    line = ["experiment=best", "features.use=[sift,color]", *QUICK_DPM, *QUICK_APPEARANCE]
    labels = stage("evaluate", *line, "draw=cells").json
    assert labels["value"] > plain(labels) + 0.01 and len(list(Path("cells").iterdir())) == 24
    boxes = stage("evaluate", *line, "task=detection")
    assert boxes.built == [] and boxes.json["value"] > 0.2
    assert stage("export", *line, "model=m.h5").built == []
    assert_predict_agrees(succeed, labels["results"], in_demo, 1e-3)
    assert succeed("evaluate", *SMALL[:2], "model=m.h5").json["value"] == labels["value"]
    again = succeed("evaluate", *SMALL[:2], "model=m.h5", "task=detection").json
    assert written_scores(again) == written_scores(boxes.json)

    name, score, *_ = next(Path(again["results"]).glob("*_rings.txt")).read_text().split()
    (found,) = api.load("m.h5").predict(in_demo(name), threshold=0)
    chances = [box.probability for box in found.boxes if box.label == "rings"]
    assert pytest.approx(1 / (1 + np.exp(-float(score))), abs=1e-4) in chances
    other = "dataset.seed=1", "dataset.images=20", "pooling=ghm_object", "side=model"
    assert "object-maps" in succeed("pool", *TINY, *other, "side.file=m.h5").built
    succeed("predict", "model=m.h5", "images/JPEGImages/00001*", "threshold=1", "output=p.csv")
    rows = list(csv.DictReader(Path("p.csv").read_text().splitlines()))
    assert any(row["label"] for row in rows) and not any(row["left"] for row in rows)


def test_a_detector_of_points_keeps_its_own_pipeline_for_both_tasks(stage):
    line = ["detector=emas", "detector.rounds=0", "classifier=chi2", "context.rounds=1"]
    line += [f"+detector.pipeline.{each}" for each in TINY]
    first = stage("contextualize", *line)
    assert "cross-validation" in first.out and len(written_scores(first.json)) == 8
    second = stage("detect", "context=lsi", *line)
    assert second.built == [] and all(
        "det" in name for name in written_scores(second.json) if "comp" in name
    )


@pytest.mark.parametrize(
    "choice",
    [
        "context=lsi classifier=mkl pooling=spm",
        "context=amm compression=pq flip=true",
        "context=fuse classifier=gaussian",
        "context=mkl svm.c=3",
    ],
)
def test_another_detectors_files_help_each_classifier(stage, theirs, choice):
    context, *own = choice.split()
    summary = stage("evaluate", context, *own, THEIRS).json
    assert plain(summary) == pytest.approx(stage("evaluate", *own).json["value"], abs=1e-6)
    assert summary["value"] > plain(summary) + 0.03


def test_both_tasks_can_come_from_files(succeed, theirs):
    line = ["evaluate", *SMALL[:2], "task=detection"]
    outcome = succeed(*line, "context=lsi", THEIRS, "context.scores=their scores")
    alone = succeed(*line, "results=their boxes (2)").json["value"]
    assert outcome.built == ["rounds", "system", "recognised"]
    assert plain(outcome.json) == pytest.approx(alone)
    without = succeed(
        *line, "context=lsi", THEIRS, "context.scores=their scores", "context.modes=0"
    )
    assert outcome.json["value"] > max(alone, without.json["value"]) + 0.05


def test_their_scores_may_be_on_any_scale(succeed, theirs):
    line = ["evaluate", *SMALL[:2], "context=lsi", THEIRS]
    for file in Path("their scores").iterdir():
        rows = [each.split() for each in file.read_text().splitlines()]
        lines = [f"{i} {1 / (1 + np.exp(-5 * float(score)))}" for i, score in rows]
        first = Path(f"images/ImageSets/Main/{file.stem.split('_')[2]}.txt").read_text().split()[0]
        write(f"saturated/{file.name}", "\n".join([f"{first} -10000", *lines]))
    usual, odd = (succeed(*line, f"context.scores={e}").json for e in ("their scores", "saturated"))
    alone = succeed(*line[:3], "results=saturated").json["value"]
    assert plain(odd) == pytest.approx(alone, abs=1e-3)
    assert odd["value"] == pytest.approx(usual["value"], abs=0.02)


def test_the_test_labels_change_no_score(stage, theirs):
    before = stage("evaluate", "context=amm", THEIRS).json
    ids = Path("images/ImageSets/Main/test.txt").read_text().split()
    files = [Path(f"images/Annotations/{name}.xml") for name in ids]
    texts = [re.sub("<size>.*</size>", "", file.read_text(), flags=re.S) for file in files]
    for file, text in zip(files, np.roll(texts, 1), strict=True):
        file.write_text(text)
    for file in Path("images/ImageSets/Main").glob("*_test.txt"):
        file.unlink()
    after = stage("evaluate", "context=amm", THEIRS, "workdir=afresh", "threads=1").json
    assert written_scores(after) == written_scores(before)
    assert after["value"] < before["value"] - 0.2


def test_photos_without_boxes_take_a_detectors_files(album, attempt, members):
    assert "context.detections=DIR" in attempt("evaluate", *ALBUM, *TINY, "context=lsi").err
    for split, ids in members(*ALBUM).items():
        for kind in ANGLES:
            lines = [f"{i} {1 + (kind in i)} 1 1 30 30" for i in sorted(ids)]
            write(f"found/comp3_det_{split}_{kind}.txt", "\n".join(lines))
    summary = album("evaluate", "context=lsi", "context.detections=found", "gmm.size=1").json
    assert (summary["metric"], summary["value"]) == ("mean_class_accuracy", 1)
    assert any("all but perfect" in note for note in summary["notes"])


def test_files_of_one_split_are_not_enough(attempt, theirs):
    shutil.copytree("their scores", "half", ignore=shutil.ignore_patterns("*trainval*"))
    Path("their scores/comp1_cls_test_dots.txt").unlink()
    line = ["evaluate", *SMALL[:2], "context=lsi", THEIRS]
    assert "both splits" in attempt(*line, "context.scores=half").err
    assert "split 'test' for dots" in attempt(*line, "context.scores=their scores").err

"""`detector=dpm` through the stages."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw
from support import box, write, written_scores, xml

import vocrec as api
from vocrec.detection.corpus import Corpus
from vocrec.detection.dpm.training import Training
from vocrec.evaluation.boxes import overlap
from vocrec.store.checkpoints import StoredCheckpoints

DPM = ["task=detection", "detector=dpm", "dataset=voc", "dataset.root=own", "detector.levels=4"]
BRIEF = ["detector.root_rounds=0", "detector.rounds=2", "detector.parts=2", "detector.components=1"]


def drawing(number, kind):
    """A flag that faces either way or a wheel, among random strokes."""
    rng = np.random.default_rng(number)
    image = Image.fromarray(rng.integers(110, 140, (104, 136), np.uint8))
    draw, side = ImageDraw.Draw(image), rng.integers(60, 84)
    for stroke in rng.integers(0, 136, (4, 4)).tolist():
        draw.line(stroke, 200)
    x, y = rng.integers([136 - side, 104 - side])
    pole, tip = (x, x + side) if rng.random() < 0.5 else (x + side, x)
    if kind == "flag":
        draw.line([pole, y + side, pole, y, tip, y + side / 4, pole, y + side / 2], 0, 3)
    else:
        draw.ellipse([x, y, x + side, y + side], outline=0, width=3)
    return image, np.array([x, y, x + side, y + side])


@pytest.fixture
def own(succeed):
    for number in range(30):
        kind = ("flag", "../wheel")[number % 2]
        image, corners = drawing(number, kind)
        write(f"own/{number}.png", image)
        write(f"own/{number}.xml", xml(box(kind, corners + np.array([1, 1, 0, 0]))))
    return lambda command, *overrides: succeed(command, *DPM, *BRIEF, *overrides)


@pytest.mark.parametrize("choice", ["detector.lbp=false", "detector.lbp=true", "detector.parts=0"])
def test_it_learns_and_its_model_finds_new_objects_facing_either_way(own, succeed, choice):
    summary = own("evaluate", choice).json
    assert summary["value"] > 0.9
    assert own("export", choice, "model=m.h5").built == ["held-out-detections"]
    again = succeed("evaluate", *DPM[2:4], "model=m.h5").json
    assert again["per_class"] == summary["per_class"]
    model = api.load("m.h5")
    for number in range(100, 106):
        image, corners = drawing(number, "flag")
        (found,) = model.predict(image.resize((272, 208)), threshold=0)
        assert found.boxes[0].label == "flag"
        assert overlap(np.array(found.boxes[0].box), 2 * corners) > 0.6
    for size in (1, 1), (300, 2), (20, 20):
        (found,) = model.predict(Image.new("RGB", size), threshold=0)
        assert len({each.label for each in found.boxes}) == 2


def test_training_resumes_by_class_and_round_to_the_same_model(own, attempt, monkeypatch):
    expected = written_scores(own("detect", "workdir=clean", "threads=3").json)
    save, relabel, rounds = StoredCheckpoints.save, Training.relabel, []

    def dying(self, name, value):
        save(self, name, value)
        if name == "model 0 after 2":
            raise KeyboardInterrupt

    def watched(self, number, states):
        rounds.append((number, list(states)))
        return relabel(self, number, states)

    with monkeypatch.context() as patch:
        patch.setattr(StoredCheckpoints, "save", dying)
        assert attempt("detect", *DPM, *BRIEF).code == 130
    monkeypatch.setattr(Training, "relabel", watched)
    assert written_scores(own("detect", "threads=1").json) == expected
    assert rounds == [(1, [1]), (2, [0, 1]), *3 * [(0, [0, 1]), (1, [0, 1])]]
    assert not list(Path("runs/train").glob("*steps*"))


def test_classes_take_turns_in_a_small_memory(own, attempt, monkeypatch):
    teams, relabel = set(), Training.relabel
    monkeypatch.setattr(
        Training, "relabel", lambda self, n, s: teams.add(tuple(s)) or relabel(self, n, s)
    )
    assert own("evaluate", "detector.memory=6MB").json["value"] > 0.9 and teams == {(0,), (1,)}
    assert "Raise it" in attempt("train", *DPM, "detector.memory=10kB").err


def test_train_writes_pictures_and_out_of_fold_boxes_and_maps(own, succeed):
    summary = own("train", "maps=maps").json
    folder = Path(summary["results"])
    pictures = sorted(path.name for path in folder.glob("*.png"))
    assert pictures == ["model_%2E.%2Fwheel.png", "model_flag.png"]
    assert {path.name for path in Path().iterdir()} == {"own", "runs", "maps", "out.json"}
    maps = list(Path("maps").glob("*/*.map.png"))
    assert len(maps) == 2 * summary["train_images"] and summary["value"] > 0.8
    lines = (folder / "comp3_det_train_flag.txt").read_text().splitlines()
    name, logit, *corners = max(map(str.split, lines), key=lambda words: float(words[1]))
    left, top, right, bottom = np.array(corners, float) - [1, 1, 0, 0]
    values = np.asarray(Image.open(f"maps/flag/{name}.map.png"))
    y, x = np.indices((104, 136)) + 0.5
    inside = (left <= x) & (x < right) & (top <= y) & (y < bottom)
    assert values[inside] == pytest.approx(255 / (1 + np.exp(-float(logit))), abs=0.6)
    assert values[~inside].max() < values.max() / 2
    tested = own("detect", "maps=others").json["test_images"]
    assert len(list(Path("others").glob("flag/*"))) == tested


def test_a_training_image_is_scored_by_a_model_that_has_not_seen_it(succeed):
    """Boxes on noise can be learned by heart, and only so."""
    rng = np.random.default_rng(0)
    for number in range(20):
        write(f"own/{number}.png", Image.fromarray(rng.integers(0, 256, (160, 200), np.uint8)))
        x, y = rng.integers(1, [135, 95])
        write(f"own/{number}.xml", xml(box("nothing", (x, y, x + 63, y + 63))))
    summary = succeed("export", *DPM, *BRIEF, "refit=all", "model=m.h5").json
    assert summary["value"] < 0.2
    for number, found in enumerate(
        api.load("m.h5").predict([f"own/{k}.png" for k in range(4)], threshold=0)
    ):
        corners = Path(f"own/{number}.xml").read_text()
        left = float(corners.partition("<xmin>")[2].partition("<")[0])
        assert found.boxes[0].box[0] == pytest.approx(left, abs=12)


def test_a_folds_model_meets_every_image_but_those_of_the_fold(own, monkeypatch):
    met, each, folds = defaultdict(set), Corpus.each, []

    def watched(self, title, task, images):
        met[title.partition(",")[0]].update(images)
        folds[:] = self.folds
        return each(self, title, task, images)

    monkeypatch.setattr(Corpus, "each", watched)
    own("train")
    for fold in range(3):
        assert met[f"model without fold {fold + 1}"] == set(np.flatnonzero(np.array(folds) != fold))


def test_a_class_may_lie_in_one_fold(own):
    write("own/0.xml", xml(box("single", drawing(0, "flag")[1] + 1)))
    own("export", "refit=all", "model=m.h5")
    (found,) = api.load("m.h5").predict("own/0.png", threshold=0)
    best = next(each for each in found.boxes if each.label == "single")
    assert overlap(np.array(best.box), drawing(0, "flag")[1]) > 0.5


def test_objects_too_small_for_a_root_are_found_by_zooming(own):
    small = own("evaluate", "image.max_side=68", "detector.zoom=1").json
    assert "detector.zoom" in str(small["notes"])
    zoomed = own("evaluate", "image.max_side=68").json
    assert "detector.zoom" not in str(zoomed["notes"]) and zoomed["value"] > 0.8 > small["value"]


def test_a_classifier_can_give_it_context(own):
    tiny = ["sample.size=2000", "pca.dim=8", "gmm.size=4", "coding=vlad", "flip=true"]
    summary = own("evaluate", "detector.context=true", *tiny).json
    plain = own("evaluate").json
    assert summary["other_metrics"][1]["value"] == pytest.approx(plain["value"], abs=0.02)
    assert written_scores(summary) != written_scores(plain)

"""Detection through the stages, and with an exported model."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import stand_ins
from PIL import Image
from support import SMALL, TINY, box, stripes, turned, write, written_scores, xml

import vocrec as api
from scripts.tables.running import Job
from vocrec.coding.gmm import Mixture
from vocrec.evaluation.boxes import overlap
from vocrec.parallel import SERIAL, no_progress
from vocrec.stages.run import graphs_of
from vocrec.store.runner import Runner
from vocrec.store.store import Store

EMAS = ["task=detection", "detector=emas", "detector.rounds=1"]
RESCORED = ["task=detection", "detector.rounds=1", "detector.cuts=2", "detector.candidates=200"]
RESCORED += ["detector.c=2"]
OWN = ["dataset=voc", "dataset.root=own", *TINY, "features.step=4"]


def written_boxes(folder):
    """For each image id and class: rows of score and box, 0-based."""
    found = {}
    for file in Path(folder).glob("comp3_*"):
        for name, *values in map(str.split, file.read_text().splitlines()):
            row = np.array(values, float) - [0, 1, 1, 0, 0]
            found.setdefault((name, file.stem.split("_", 3)[3]), []).append(row)
    return found


def scene(number, kinds=("cat",), zoom=1):
    """Patches of stripes on noise, and their boxes."""
    rng = np.random.default_rng(number)
    image, boxes = Image.fromarray(rng.integers(100, 156, (96, 160), np.uint8)), []
    for place, kind in enumerate(kinds):
        left, top = 80 * ((place + number) % 2) + rng.integers(8, 28), rng.integers(8, 44)
        image.paste(stripes(number, kind, (44, 44)), (left, top))
        boxes.append(zoom * np.array([left, top, left + 44, top + 44]))
    return image.resize((160 * zoom, 96 * zoom)), boxes


def annotate(count, kinds_of, zoom=1, save=lambda image, path: write(path, image)):
    for number in range(count):
        image, boxes = scene(number, kinds_of(number), zoom)
        save(image, f"own/{number}.jpg")
        corners = (each + np.array([1, 1, 0, 0]) for each in boxes)
        write(f"own/{number}.xml", xml(*map(box, kinds_of(number), corners, strict=True)))


@pytest.mark.parametrize(
    "choice",
    [
        EMAS,
        ["task=detection", "detector=ess", "detector.rounds=1", "gmm.size=200"],
        [*RESCORED, "flip=true"],
    ],
    ids=["emas", "ess", "emas_rescored"],
)
def test_each_detector_learns_and_its_files_and_model_agree(stage, succeed, choice):
    choice = ["features.step=4", "gmm.size=24", *choice]
    summary = stage("evaluate", *choice).json
    assert summary["task"] == "detection" and summary["value"] > 0.12  # chance is below 0.01
    stage("export", "model=m.h5", *choice)
    shutil.move(summary["results"], "kept")
    shutil.rmtree("runs")
    for source in (["results=kept", "task=detection"], ["model=m.h5"]):
        again = succeed("evaluate", *SMALL[:2], *source).json
        assert again["per_class"] == pytest.approx(summary["per_class"], abs=1e-9)

    expected = written_boxes("kept")
    for each in api.load("m.h5").predict("images/JPEGImages/00004[1-3].jpg", threshold=0):
        for name in each.probabilities:
            rows = np.array(sorted(expected[Path(each.image).stem, name], key=lambda row: -row[0]))
            own = [found for found in each.boxes if found.label == name]
            assert [found.box for found in own] == list(map(tuple, rows[:, 1:]))
            assert np.triu(overlap(rows[:, None, 1:], rows[:, 1:]), 1).max() < 0.32  # rounding
            assert each.scores[name] == pytest.approx(rows[0, 0], abs=1e-3)
    assert api.load("m.h5").predict([write("bad.jpg", "")])[0].error


def test_threads_and_blocks_change_no_box(stage, monkeypatch):
    line = [*RESCORED, "detector.memory=600kB"]  # so small that negatives are dropped
    one = stage("detect", *line, "threads=1", "workdir=1").json
    monkeypatch.setattr("vocrec.detection.found.BLOCK", 97)
    three = stage("detect", *line, "threads=3", "workdir=3").json
    assert written_scores(one) == written_scores(three) and "value" not in one


def test_detection_shares_the_classifiers_codes_and_never_learns_from_the_test_boxes(
    stage, monkeypatch
):
    stage("evaluate", "features=sift_color")
    monkeypatch.delattr(Mixture, "expect")
    first = stage("evaluate", *EMAS)
    assert not {"codes", "vectors", "classifier"} & set(first.built)
    names = [each["metric"] for each in first.json["other_metrics"]]
    assert names == ["map_area", "map_no_context", "map_raw_sum"]
    alone = stage("evaluate", *EMAS, "detector.context=false")
    assert alone.built == ["confidence", "aligned-confidence", "detections"]
    assert alone.json["value"] == pytest.approx(first.json["other_metrics"][1]["value"], abs=1e-4)

    write("images/Annotations/000041.xml", xml(box("dots")))
    assert stage("evaluate", *EMAS).built == []
    write("images/Annotations/000001.xml", xml(box("dots")))
    assert "detector-training" in stage("train", *EMAS).built


def test_a_detector_of_some_images_gets_their_boxes_and_their_context(succeed):
    annotate(24, lambda number: [["cat"], ["owl"], []][number % 3])
    line = [*OWN, *EMAS, "features=sift", "detector.train_per_class=4", "flip=true"]
    summary = succeed("train", *line).json
    assert "learns from 12 of 18 training images" in str(summary["notes"])
    numbers = {int(Path(name).stem) for name, _ in written_boxes(summary["results"])}
    assert sorted(number % 3 for number in numbers) == [0] * 4 + [1] * 4 + [2] * 4
    assert summary["value"] > 0.5

    _, (graph,) = graphs_of("train", Job.of(line).config, Path("runs"), no_progress)
    context = graph.confidence.held_out_context(Runner(Store(Path("runs")), SERIAL, no_progress))
    assert len(graph.classifier.images) == 2 * 18
    rows, columns = np.nonzero(graph.taught.labels() > 0)
    np.testing.assert_array_equal(context[rows].argmax(axis=1), columns)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("task=detection detector.train_per_class=0", "at least 1"),
        ("task=detection detector.train_per_class=true", "at least 1"),
        ("context=lsi detector.train_per_class=5", "every training image"),
        ("pooling=ghm_object detector.train_per_class=5", "every training image"),
        ("task=detection detector=regions +detector.train_per_class=5", "learns no boxes"),
        ("task=detection model=m.h5 detector.train_per_class=5", "no effect"),
    ],
)
def test_a_limit_on_the_detectors_images_is_refused_where_it_cannot_hold(vocrec, line, message):
    assert message in vocrec("evaluate", *line.split()).err


def test_a_test_split_without_boxes_is_refused_before_any_work(vocrec):
    stand_ins.ilsvrc("ilsvrc", train=3, val=1)
    shutil.rmtree("ilsvrc/Annotations/val")
    outcome = vocrec("evaluate", *EMAS, "dataset=ilsvrc12", "dataset.root=ilsvrc")
    assert "no boxes to judge" in outcome.err and not Path("runs/encode").exists()


def test_cross_validation_finds_nothing_in_boxes_drawn_at_random(succeed):
    rng = np.random.default_rng(0)
    for number in range(24):
        write(f"own/{number}.png", Image.fromarray(rng.integers(0, 256, (120, 160), np.uint8)))
        corner = rng.integers(1, (120, 80))
        write(f"own/{number}.xml", xml(box("cat", [*corner, *(corner + 40)])))
    assert succeed("train", *OWN, *RESCORED, "gmm.size=32").json["value"] < 0.15


def test_one_class_in_large_turned_photos_gets_boxes_in_their_own_pixels(succeed, vocrec):
    annotate(16, lambda number: ["cat"], zoom=5, save=turned)
    line = [*OWN, *RESCORED, "image.max_side=160", "flip=true"]
    assert succeed("evaluate", *line).json["value"] > 0.9
    succeed("export", "model=m.h5", *line)
    image, (expected,) = scene(99, zoom=5)
    turned(image, "new/a/1.jpg")
    write("new/b/1.jpg", Image.new("L", (3, 2)))
    line = ["predict", "model=m.h5", "images=new"]
    found, tiny = succeed(*line, "draw=drawn").json["predictions"]
    (best,) = found["boxes"]
    assert found["labels"] == ["cat"] and overlap(np.array(best["box"]), expected) > 0.6
    assert tiny["boxes"] == [] and "none; the likeliest is cat" in vocrec(*line).out

    drawn = np.asarray(Image.open("drawn/a/1.jpg.boxes.jpg")).astype(int)
    rows, columns = (np.ptp(drawn, axis=2) > 60).nonzero()  # the photo itself is grey
    extent = [columns.min(), rows.min(), columns.max(), rows.max()]
    assert extent == pytest.approx(best["box"], abs=3) and Path("drawn/b/1.jpg.boxes.jpg").exists()
    vocrec(*line, "output=boxes.csv")
    _, row, empty = csv.reader(Path("boxes.csv").read_text().splitlines())
    assert list(map(float, row[3:7])) == best["box"] and empty[:2] == ["new/b/1.jpg", ""]
    for _ in range(2):  # the second time, the drawings lie among the images
        assert len(succeed(*line, "draw=new").json["predictions"]) == 2


def test_photos_resized_since_annotation_keep_their_boxes(succeed, attempt):
    annotate(16, lambda number: ["cat"], zoom=3)
    for file in Path("own").glob("*.xml"):
        speck = box("cat", (1, 1, 9, 9), "<difficult>0</difficult>") * (file.stem == "0")
        write(
            file, xml(file.read_text().removeprefix("<annotation>")[:-13], speck, size=(480, 288))
        )
        write(file.with_suffix(".jpg"), scene(int(file.stem))[0])
    line = [*OWN, *RESCORED]
    summary = succeed("evaluate", *line).json
    assert summary["value"] > 0.75 and "scaled the boxes of 16 images" in str(summary["notes"])
    assert "left out 1 training box:" in str(succeed("export", "model=m.h5", *line).json["notes"])
    again = succeed("evaluate", *OWN[:2], "task=detection", f"results={summary['results']}").json
    assert again["value"] == pytest.approx(summary["value"])
    for other in ("detector=ess", "detector.context=false"):
        assert "m.h5 decides" in attempt("detect", *OWN[:2], "model=m.h5", other).err
    write("own/3.jpg", scene(3)[0].resize((96, 96)))
    assert "1 image of another shape" in attempt("evaluate", *line).err


def test_classes_of_like_names_get_a_file_each(succeed, attempt):
    annotate(12, lambda number: ["cat", "owl"])
    for file in Path("own").glob("*.xml"):
        write(file, file.read_text().replace("cat", "a/b").replace("owl", "a_b"))
    ours = succeed("evaluate", *OWN, *EMAS).json
    again = succeed("evaluate", *OWN[:2], "task=detection", f"results={ours['results']}").json
    assert again["per_class"] == ours["per_class"] and ours["value"] > 0.5
    assert "narrower than" in attempt("evaluate", *OWN, *EMAS, "detector.pitch=50").err


def test_a_small_memory_serves_or_is_refused(stage, attempt):
    assert stage("train", *EMAS, "detector.memory=30kB").json["value"] > 0
    assert "Raise it" in attempt("train", *SMALL, *EMAS, "detector.memory=1kB").err


def test_selective_search_is_stored_and_adds_candidates(succeed):
    annotate(12, lambda number: ["cat", "owl"][: number % 3])
    line = [*OWN, *RESCORED, "detector.candidates=5"]
    few, more = (succeed("detect", *line, f"detector.selective_search={on}") for on in (0, 1))
    assert "proposals" in more.built and "proposals" not in few.built
    assert written_scores(few.json) != written_scores(more.json)


def test_coco_results_keep_the_ids_of_the_data(succeed, real_data):
    line = ["dataset=coco", f"dataset.root={real_data / 'tiny-coco'}", *TINY, "image.max_side=128"]
    summary = succeed("detect", *line, "detector=emas", "detector.rounds=0").json
    (truth,) = (json.loads(f.read_bytes()) for f in real_data.glob("tiny-coco/**/instances_val*"))
    files = {each["id"]: Path(each["file_name"]).stem for each in truth["images"]}
    names = {each["id"]: each["name"] for each in truth["categories"]}
    results = json.loads(Path(summary["results"], "detections.json").read_bytes())
    devkit = {}
    for file in Path(summary["results"]).glob("comp3_*"):
        for name, *values in (line.rsplit(" ", 5) for line in file.read_text().splitlines()):
            key = Path(name).stem, file.stem.split("_", 3)[3], *map(float, values[1:])
            devkit[key] = 1 / (1 + np.exp(-float(values[0])))
    assert {each["image_id"] for each in results} == set(files)
    for each in results:
        x, y, width, height = each["bbox"]
        key = (
            files[each["image_id"]],
            names[each["category_id"]],
            x + 1,
            y + 1,
            x + width,
            y + height,
        )
        assert devkit[key] == pytest.approx(each["score"], rel=1e-4)


def test_images_of_one_class_each_get_ilsvrcs_errors(stage):
    for file in Path("images/Annotations").iterdir():  # only the subject, which is the last
        head, *objects = file.read_text().split("<object>")
        file.write_text(f"{head}<object>{objects[-1]}".replace("<difficult>1", "<difficult>0"))
    found = {e["metric"]: e["value"] for e in stage("evaluate", *EMAS).json["other_metrics"]}
    assert 0 < found["error_cls"] < found["error_det"] < 1
    assert found["error_det"] == pytest.approx(1 - (1 - found["error_cls"]) * found["acc_det"])


def test_what_a_classifier_cannot_do_is_refused(album, vocrec):
    album("export", "model=m.h5")
    folder = "dataset=folder dataset.root=album"
    for line, message in {
        "predict model=m.h5 images=album side.root=album": "reads no masks",
        "predict model=m.h5 images=album threshold=0.2": "threshold is for a detector",
        f"detect model=m.h5 {folder}": "is a model for classification",
        f"train task=detection {folder}": "has no boxes",
    }.items():
        assert message in vocrec(*line.split()).err


def test_real_blood_cells_are_found(succeed, real_data):
    data = [f"dataset.root={real_data / 'bccd'}", "dataset.train=val", "dataset.test=test"]
    quick = [*RESCORED, "image.max_side=256", "gmm.size=16", "sample.size=20000"]
    quick += ["features.sizes=[3,6]"]
    assert succeed("evaluate", "dataset=voc", *data, *quick).json["value"] > 0.5

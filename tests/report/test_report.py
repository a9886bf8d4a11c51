"""`vocrec report`, with its page read as a document and seen in a browser."""

import base64
import csv
import io
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from lxml import html
from PIL import Image
from playwright.sync_api import sync_playwright
from support import ALBUM, SMALL, TINY, photograph, stripes, write

from vocrec.report.papers import FOLDER, published_for


class Page:
    def __init__(self, outcome):
        assert outcome.code == 0, outcome.err
        self.path = Path(outcome.out.rpartition("report: ")[2].strip())
        self.find = html.fromstring(self.path.read_text("utf-8")).xpath

    def texts(self, path):
        return [" ".join(each.text_content().split()) for each in self.find(path)]

    def download(self, name):
        return content(self.find(f"//a[@download='{name}']/@href")[0]).decode()

    def rows(self, name):
        return list(csv.reader(io.StringIO(self.download(name))))


def content(url):
    return base64.b64decode(url.partition(",")[2])


@pytest.fixture
def report(vocrec):
    return lambda *arguments: Page(vocrec("report", *arguments))


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser):
    """Opens a page without a network. It must ask for nothing, and cause no error or dialog."""
    tab, events = browser.new_page(offline=True), []
    for kind in ("console", "pageerror", "dialog", "requestfailed"):
        tab.on(kind, events.append)
    tab.on("request", lambda r: r.is_navigation_request() or events.append(r.url))

    def visit(page):
        tab.goto(page.path.resolve().as_uri())
        return tab

    yield visit
    tab.close()
    assert not events


def test_the_last_run_is_told_with_its_figures_costs_and_command(stage, report, succeed):
    summary = stage("evaluate", "pooling=spm", "draw=drawn").json
    shutil.rmtree("drawn")
    page = report()
    assert not Path("drawn").exists()
    rows = {row[0]: list(map(float, row[1:])) for row in page.rows("results.csv")[1:]}
    expected = {**summary["per_class"], "mean: map_11point": summary["value"]}
    for name, value in expected.items():
        ours, low, high = rows[name]
        assert ours == pytest.approx(100 * value, abs=0.006) and low <= ours <= high
    assert 3 < np.ptp(rows["mean: map_area"]) < 30
    assert len(page.find("//div[contains(@class, 'curves')]//polyline")) == 8
    stages = ["extract", "train-gmm", "encode", "pool", "train", "evaluate"]
    assert page.texts("//table[@class='cost']/tbody//th") == stages
    assert yaml.safe_load(page.find("//pre[@class='config']")[0].text)["gmm"]["size"] == 6
    assert not page.find("//figure[@class='tile'][count(.//img) != 1]")

    costs = succeed("report").json["runs"][0]
    for name in stages:
        assert costs["bytes"][name] == sum(
            p.stat().st_size for p in Path("runs", name).rglob("*.h5")
        )
    assert min(costs["seconds"].values()) > 0
    shutil.rmtree("runs")
    command = shlex.split(page.texts("//pre[@class='command']")[0])
    assert succeed(*command[1:]).json["per_class"] == summary["per_class"]


def test_a_sweep_is_plotted_and_compared_past_a_failed_job(demo, vocrec, report, opened):
    outcome = vocrec("report", "-m", *SMALL[:-1], "gmm.size=1,0,4,24", "output=sweep.html")
    assert outcome.code == 1 and "1 of 4 jobs failed" in outcome.err
    page = report()
    assert page.find("//svg") and len(page.find("//svg")) == Path("sweep.html").read_text().count(
        "<svg"
    )
    assert "job 1 of a sweep" in page.texts("//p[@class='note']")[0]
    assert page.texts("//table[@class='results']/tbody//th")[2] == "Run 3: gmm.size=24"
    assert page.texts("//table[@class='results']//i")[1] == "gain"
    assert len(page.find("//table[@class='pairs']//td")) == 3

    dots = [each.bounding_box() for each in opened(page).locator(".sweep circle").all()]
    x, y = np.array([[each["x"], each["y"]] for each in dots]).T
    values = np.array(page.rows("results.csv")[-2][1::3], float)
    assert np.corrcoef(x, np.log([1, 4, 24]))[0, 1] > 0.999 < np.corrcoef(-y, values)[0, 1]


def test_runs_are_paired_with_result_files_and_from_another_folder(stage, succeed, monkeypatch):
    stage("evaluate", "output=ours.json")
    results = json.loads(Path("ours.json").read_text())
    succeed("evaluate", *SMALL[:2], f"results={results['results']}", "output=files.json")
    monkeypatch.chdir(write("elsewhere/file", "").parent)
    ours, files = succeed("report", "../ours.json", "../files.json").json["runs"]
    assert ours["interval"] == files["interval"] and ours["interval"][0] < ours["value"]
    assert (files["difference"], files["difference_interval"]) == (0, [0, 0])


def test_a_detectors_boxes_and_score_maps_lie_on_their_objects(demo, report, opened):
    page = report(*SMALL, "gmm.size=16", "task=detection", "detector=emas", "detector.rounds=0")
    contrasts = []
    for tile in page.find("//div[@class='gallery hits']/figure"):
        red, _, blue = np.asarray(
            Image.open(io.BytesIO(content(tile.xpath(".//@src")[1]))), float
        ).T
        place = re.findall(r"[\d.]+", tile.xpath(".//i[@class='own']/@style")[0])
        x, y, width, height = (np.array(place, float) * np.tile(red.shape, 2) / 100).astype(int)
        contrasts.append((red - blue)[x : x + width, y : y + height].mean() - (red - blue).mean())
    assert len(contrasts) > 8 and min(contrasts) > 0

    tab = opened(page)
    tab.locator(".by-class a", has_text="rings").click()
    tile = tab.locator("details[open] .hits .tile").first
    assert tab.locator("details[open] summary bdi").all_inner_texts() == ["rings"]
    picture = tile.locator("img").first
    picture.evaluate("image => image.decode()")
    frame, drawn = picture.bounding_box(), tile.locator(".object").first.bounding_box()
    name = tile.locator("bdi").inner_text()
    note = html.parse(f"images/Annotations/{name}.xml").xpath("//object[name='rings']")[0]
    scale = Image.open(f"images/JPEGImages/{name}.jpg").width / frame["width"]
    corner = scale * (drawn["x"] - frame["x"]), scale * (drawn["y"] + drawn["height"] - frame["y"])
    assert corner == pytest.approx(
        [float(note.findtext(f".//{k}")) for k in ("xmin", "ymax")], abs=3
    )


@pytest.mark.parametrize(
    ("settings", "legend"),
    [
        ("pooling=ghm_saliency side.filters=8", "finest cells"),
        ("classifier=regions classifier.rounds=1 svm.c=1 gmm.size=24", "its regions"),
    ],
)
def test_a_classifiers_cells_or_regions_are_shown(report, settings, legend):
    photograph("album", range(8))
    page = report(*ALBUM, *TINY, *settings.split())
    tiles = page.find("//figure[@class='tile']")
    assert tiles and all(len(set(each.xpath(".//@src"))) == 2 for each in tiles)
    assert any(legend in text for text in page.texts("//p[@class='hint']"))


NAMES = ['<img src=x onerror="alert(1)">', "=1+1 & {{ 7*7 }} 50%_$", r"\input{x} 猫"]


def test_names_stay_text_in_html_csv_and_latex(report, opened):
    for name, kind in zip(NAMES, ("cat", "dog", "owl"), strict=True):
        for number in range(8):
            write(f"<b>'é/{name}/@{number}<script>alert(2).jpg", stripes((name, number), kind))
    page = report("dataset=folder", "dataset.root=<b>'é", "dataset.trials=2", *TINY)
    tab = opened(page)
    assert tab.locator("details.class summary bdi").all_inner_texts() == NAMES
    assert tab.locator("table.matrix tbody th").all_inner_texts() == NAMES
    assert tab.locator("script, img[src=x], pre b").count() == 0
    assert "<script>alert(2)" in tab.locator(".tile bdi").first.inner_text()
    assert sum(map(int, filter(None, page.texts("//table[@class='matrix']//td")))) == 12
    with tab.expect_download() as download:
        tab.locator("a[download='results.csv']").click()
    rows = list(csv.reader(Path(download.value.path()).read_text("utf-8").splitlines()))
    assert [row[0] for row in rows[1:4]] == [NAMES[0], f"'{NAMES[1]}", NAMES[2]]
    assert not any(
        cell.startswith(("=", "@")) for row in page.rows("galleries.csv") for cell in row
    )
    latex = page.download("results.tex")
    assert r"\{\{ 7{*}7 \}\} 50\%\_\$" in latex and r"\input" not in latex


def test_a_thousand_classes(report, opened):
    rng, names = np.random.default_rng(0), [f"class{k}" for k in range(1000)]
    for k, name in enumerate(names):
        write(f"images/{k}.png", Image.fromarray(rng.integers(256, size=(8, 8), dtype=np.uint8)))
        scores = {k: 1, (k + 1) % 1000: 2 * (k % 4 == 0)}
        write(
            f"scores/comp1_cls_test_{name}.txt",
            "".join(f"images/{i}.png {s}\n" for i, s in scores.items()),
        )
    write(
        "labels.csv",
        "path,label,split\n" + "".join(f"images/{k}.png,{n},test\n" for k, n in enumerate(names)),
    )
    page = report("dataset=csv", "dataset.root=labels.csv", "dataset.test=test", "results=scores")
    assert page.texts("//table[@class='results']//b") == ["75.0"]
    assert len(page.find("//figure[@class='tile']//img")) == 750 + 2 * 250
    matrix = np.array(Image.open(io.BytesIO(content(page.find("//img[@class='matrix']/@src")[0]))))
    assert matrix.shape == (1000, 1000) and (matrix.diagonal() > 0).sum() == 750
    tab = opened(page)
    tab.locator(".by-class a").last.click()
    assert tab.locator("details[open] .tile img").first.is_visible()


def test_published_figures_stand_beside_real_detections(real_data, voc_annotations, report):
    files = f"results={real_data / 'voc07-detections'}", "task=detection"
    page = report(
        "dataset=voc07", f"dataset.root={voc_annotations}", *files, "dataset.mirror=//a:secret@b"
    )
    rows = {row[0]: row[1:] for row in page.rows("results.csv")}
    assert rows["class"][3] == "EMAS (Chen 2013, Table 6.3, trainval → test)"
    assert rows["aeroplane"][3:] == ["33.1", "28.7", "39.8"]
    assert rows["mean: map_11point"][::3] == ["69.32", "18.8"]
    assert page.texts("//div[@class='absent']")[0] == "no image"
    assert not any("secret" in each.read_text() for each in (page.path, *Path().rglob("run-*")))


def test_every_published_column_has_a_mean():
    for dataset, tasks in yaml.safe_load((FOLDER / "index.yaml").read_bytes()).items():
        assert (FOLDER.parents[2] / f"configs/dataset/{dataset}.yaml").exists()
        for column in (each for task in tasks for each in published_for(dataset, task)):
            assert 5 < float(column.mean.split()[0]) < 95


def test_a_run_whose_data_have_changed_is_refused(album, vocrec):
    album("evaluate")
    for number in range(12):
        write(f"album/cat/{number}.jpg", stripes(number, "dog"))
    assert "a run that gave 100.00 now gives" in vocrec("report").err


def test_a_copied_and_pruned_project_keeps_to_itself(album, vocrec, report, monkeypatch):
    album("evaluate")
    vocrec("prune", "stages=[encode]", "confirm=true")
    for name in ("album", "runs"):
        shutil.copytree(name, f"copy/{name}")
    shutil.rmtree("album")
    monkeypatch.chdir("copy")
    page = report("output=null")
    assert page.path.parent == Path("runs/reports") and not Path("../runs/reports").exists()
    assert page.texts("//p[@class='note']")[0].endswith("pruned of: encode")
    Path("runs").rename("kept")
    shutil.copytree("album", "../album")
    assert report("workdir=kept").path.parent == Path("kept/reports") and not Path("runs").exists()


def test_runs_on_different_images_say_so(vocrec):
    photograph("album", range(8))
    assert "different test images" in vocrec("report", "-m", *ALBUM, *TINY, "dataset.seed=0,1").out


def test_what_cannot_be_reported_is_refused_and_no_file_is_lost(vocrec, album):
    assert "has no run to report on" in vocrec("report").err
    album("train", "output=trained.json")
    album("evaluate", "output=run.json")
    write("mine.html", "<!DOCTYPE html><p>mine")
    write("album/labels.json", "[]")
    write("new.json", '{"format": 2}')
    write("lost.json", '{"format": 1, "run": "gone.json"}')
    for line, message in {
        "absent.json": "does not exist",
        "album": "is no sweep's folder",
        "album/cat/0.jpg": "is not a result",
        "trained.json": "holds no figures",
        "new.json": "newer vocrec",
        "lost.json": "which is not here",
        "run.json gmm.size=3": "either finished runs",
        "run.json output=mine.html": "would overwrite",
        "run.json output=run.json": "would overwrite",
        "output=album/labels.json": "would overwrite",
        "output=page.txt": "must end in .html",
        "run.json threads=0": "at least 1",
        "gmm.sise=3": "Did you mean 'gmm.size'?",
    }.items():
        outcome = vocrec("report", *line.split())
        assert outcome.code == 1 and message in outcome.err, line
    assert [vocrec("report", "run.json", "output=again.html").code for _ in "12"] == [0, 0]

import csv
import subprocess
from pathlib import Path

import pytest
import stand_ins
from PIL import Image
from support import QUICK_APPEARANCE, QUICK_DPM, SMALL, TINY

from scripts.tables.__main__ import main
from scripts.tables.layout import HERE, Layout
from scripts.tables.running import Job
from vocrec.errors import InputError
from vocrec.report.markup import latex_table, markdown_table

DEMO = ["dataset=demo", *SMALL]
FEW = ["dataset.train_per_class=2", "dataset.test_per_class=1"]
SPLITS = ["dataset.train=train", "dataset.test=val"]
NAMES = [path.stem for path in sorted(HERE.glob("layouts/*.yaml"))]


@pytest.fixture
def table(demo, capsys):
    def call(name, *overrides, data=DEMO):
        main(name, *data, *overrides)
        call.out, call.err = capsys.readouterr()
        with Path(f"runs/tables/{name}.csv").open(encoding="utf-8") as file:
            lines = list(csv.DictReader(file))
        return {(e["measure"], e["group"], e["row"], e["column"]): e for e in lines}

    return call


def test_table_3_2_has_our_figures_beside_the_published(table, succeed):
    figures = table("table-3.2")
    assert table.out.startswith(Path("runs/tables/table-3.2.md").read_text("utf-8"))
    means = [each for key, each in figures.items() if key[2] == "mean"]
    assert [each["published"] for each in means] == ["48.4", "48.8", "56.8", "58.6", "60.2"]
    for each in means:
        alone = succeed(*each["command"].split()[1:])
        assert alone.built == [] and float(each["ours"]) == pytest.approx(
            100 * alone.json["value"], abs=1e-3
        )
        assert each["our_protocol"].startswith("demo, trainval (40 images) → test (40 images)")
        assert "VOC 2007, trainval → test" in each["published_protocol"]
        assert float(figures["time", "", "", each["column"]]["ours"]) > 0
    cells = [text for each in means for text in (f"{float(each['ours']):.1f}", each["published"])]
    assert " & ".join(["mean", *cells]) in Path("runs/tables/table-3.2.tex").read_text("ascii")
    assert " | ".join(["mean", *cells]) in " ".join(table.out.split())


@pytest.mark.parametrize(
    "name", [*(f"table-{n}" for n in (3.2, 4.4, 4.5, 5.1, 5.5, 5.6, 6.3, 7.2)), "regions-table-2"]
)
def test_the_published_class_figures_average_to_the_published_means(name):
    figures = Layout.named(name).published_figures()
    for (_, cell), mean in filter(lambda item: item[0][1].row == "mean", figures.items()):
        own = "score", cell.group, cell.column
        classes = [float(v) for (m, c), v in figures.items() if (m, c.group, c.column) == own]
        assert sum(classes[:20]) / 20 == pytest.approx(float(mean), abs=0.06)


def test_table_4_2_takes_its_maps_from_an_exported_detector(table, succeed):
    quick = ["task=detection", "detector=emas", "detector.rounds=0", *TINY, "dataset.images=40"]
    succeed("export", *quick, "dataset.seed=1", "model=d.h5")
    figures = table("table-4.2", "side.file=d.h5", "side.label=dots", "timed=1")
    assert figures["score", "", "GHM Object", "Accuracy"]["published"] == "19.2"
    assert sum(bool(each["ours"]) for key, each in figures.items() if key[0] == "score") == 4 + 3


def test_table_4_3_gives_each_gain_with_its_baseline(table):
    figures = table("table-4.3", "side.filters=8", "timed=1")
    rows = ["FVSPM", "GHM LocSaliency", "GHM LocSaliency − FVSPM"]
    before, after, change = (
        float(figures["score", "demo", row, "Accuracy"]["ours"]) for row in rows
    )
    assert change == pytest.approx(after - before, abs=0.002) and after > 40
    assert figures["score", "flowers17", rows[1], "Accuracy"]["published"] == "93.5 ± 1.5"


def test_table_4_4_fuses_the_part_model_with_the_appearance_detector(table):
    figures = table("table-4.4", *QUICK_DPM, *QUICK_APPEARANCE, "timed=1")
    means = {key[3]: each for key, each in figures.items() if key[2] == "mean"}
    assert [each["published"] for each in means.values()][:3] == ["60.6", "63.5", "64.7"]
    assert float(means["GHM ObjHierarchy"]["ours"]) > float(means["FVSPM"]["ours"])
    trainings = [line.split()[0] for line in table.err.splitlines() if "detector-training" in line]
    assert trainings.count("build") == 2 and not means["INRIA"]["ours"]
    # These rest on the same detectors.
    figures = table("table-7.1", *QUICK_DPM, *QUICK_APPEARANCE, "timed=1", "context.rounds=1")
    first, *_, last, gain = (each for key, each in figures.items() if key[2] == "mean")
    assert float(gain["ours"]) == pytest.approx(
        float(last["ours"]) - float(first["ours"]), abs=0.01
    )
    assert (last["published"], gain["published"]) == ("71.3", "22.9")
    assert "detector-training" not in [
        e.split()[2] for e in table.err.splitlines() if "build " in e
    ]


def test_the_tables_and_figures_of_chapter_5_show_each_gain_with_its_baseline(table, succeed):
    line = [*QUICK_DPM, "timed=1", "features.use=[sift,hog]"]
    figures = table("table-5.1", *line)
    for task, published in (("Classification", "60.5"), ("Detection", "28.3")):
        plain, ours = (figures["score", task, "mean", each] for each in ("Baseline", "CtxSVM_LSI"))
        assert plain["published"] == published and plain["ours"] != ours["ours"]
    alone = succeed("evaluate", *DEMO, *SPLITS, "experiment=ch5_baseline", line[-1]).json
    baseline = figures["score", "Classification", "mean", "Baseline"]["ours"]
    assert float(baseline) == pytest.approx(100 * alone["value"], abs=1e-3)
    rounds = table("figure-5.6", *line, "context.rounds=1,2")
    assert rounds["score", "Classification", "mAP", "0"]["ours"] == baseline
    assert rounds["score", "Detection", "mAP", "1"]["ours"] == ours["ours"]
    table("figure-5.7", *line, "context.rounds=1,2")
    assert Image.open("runs/tables/figure-5.7.png").size == (3000, 1200)


def test_a_table_without_test_labels_also_trains_for_the_challenge(demo, monkeypatch, capsys):
    monkeypatch.setattr("scripts.tables.running.WITHHELD", ["demo"])
    line = [*QUICK_DPM, *FEW, "features.use=[sift]", "timed=1", "context.rounds=1"]
    main("table-5.6", *DEMO, *line)
    out = capsys.readouterr().out
    folder = Path(out.rpartition("submission (Detection, CtxSVM_AMM): ")[2].strip())
    assert "→ val" in out and len(list(folder.glob("comp3_det_test_*.txt"))) == 8


def test_table_6_1_splits_the_time_into_steps(table):
    figures = table("table-6.1", "detector.rounds=0")
    *steps, total = (float(each["ours"]) for each in figures.values())
    assert len(steps) == 5 and min(steps) > 0 and sum(steps) == pytest.approx(total, abs=0.01)
    assert [each["published"] for each in figures.values()][-2:] == ["200", "4700"]


def test_tables_6_3_and_6_4_quote_other_detectors_and_add_our_other_rankings(table):
    line = ["detector.rounds=1", "detector.folds=2", "timed=1", *SPLITS, *FEW]
    figures = table("table-6.3", *line)
    assert figures["score", "", "mean without context", "EMAS"]["published"] == "16.3"
    columns = "UOCTTI 2007", "EMAS rescored", "Part model"
    quoted, ours, both = (figures["score", "", "mean", each] for each in columns)
    assert (quoted["ours"], quoted["published"], ours["published"]) == ("", "17.1", "")
    assert both["published"] == "26.6" and float(both["ours"]) > 10
    assert figures["score", "", "mean by the raw sum", "ESS"]["ours"] and float(ours["ours"]) > 0
    assert not any(row == "aeroplane" for _, _, row, _ in figures)
    figures = table("table-6.4", *line)
    assert figures["score", "", "mean", "EMAS"]["published"] == "8.44"
    assert figures["score", "", "mean", "Part model"]["ours"] == both["ours"]


def test_figure_6_3_measures_both_detectors_beside_the_published_estimates(demo):
    main("figure-6.3", *DEMO, "dataset.train_per_class=1", "classes=10,1")
    with Path("runs/tables/figure-6.3.csv").open() as file:
        one, many = ({k: float(v) for k, v in line.items()} for line in csv.DictReader(file))
    assert (one["classes"], many["Part model published"]) == (1, 50.375)
    assert min(many["EMAS ours"], many["Part model ours"]) > 0
    assert Image.open("runs/tables/figure-6.3.png").size == (1500, 600)
    for bad in ("classes=0", "detector=emas"):
        with pytest.raises(InputError, match=bad.partition("=")[0]):
            main("figure-6.3", bad)


def test_the_tables_of_adaptable_regions_share_their_runs(table):
    quick = ["dataset.train_per_class=1", "classifier.rounds=1", "svm.c=3"]
    means = [each for key, each in table("regions-table-1", *quick).items() if key[2] == "mean"]
    published = ["54.7", "56.5", "57.2", "58.2", "55.8", "59.3", "58.1", "59.5"]
    assert [each["published"] for each in means] == published
    assert len({each["ours"] for each in means}) > 5
    second = table("regions-table-2", *quick)
    assert second["score", "", "mean", "(6) +CRF"]["ours"] == means[5]["ours"]
    assert second["score", "", "mean", "OCP"]["published"] == "57.2"
    assert "\nbuild" not in table.err


def test_table_3_3_runs_in_suns_layout_and_keeps_others_results_out_of_our_columns(table):
    stand_ins.sun397("sun", each=6)
    data = ["dataset.root=sun", "dataset.trials=2", "threads=1", *TINY]
    figures = table("table-3.3", "dataset.train_per_class=1,5", "timed=1", data=data)
    quoted, ours = (figures["score", "dSIFT", row, "5"] for row in ("MultiFea", "FV+SC"))
    assert (quoted["ours"], quoted["published"], quoted["command"]) == ("", "14.46", "")
    assert ours["published"] == "18.2" and ours["our_protocol"] == (
        "sun397, train (15 images) → test (18 images), mean class accuracy, 2 trials"
    )
    few, more = (
        [e for key, e in figures.items() if key[::3] == ("score", size) and e["ours"]]
        for size in "15"
    )
    assert len(few) == len(more) == 8 and any(float(each["deviation"]) for each in few)
    assert min(float(each["ours"]) for each in more) > 80  # chance is 33
    assert sum(float(each["ours"]) for each in few) < sum(float(each["ours"]) for each in more)


def test_table_6_2_runs_in_ilsvrcs_layout(table):
    stand_ins.ilsvrc("ilsvrc", train=6, val=4)
    data = ["dataset.root=ilsvrc", "sample.size=8000", "pca.dim=16", "gmm.size=12"]
    data += ["threads=1", "svm.memory=0"]
    quick = ["detector.train_per_class=3", "detector.rounds=1", "detector.folds=2", "timed=1"]
    figures = table("table-6.2", *quick, data=data)
    for column, published in {"EMAS": "32.6 55.4 66.2", "EMAS on SIFT": "38.0 58.2 "}.items():
        lines = [figures["score", "", row, column] for row in ("error_cls", "error_det", "acc_det")]
        assert " ".join(each["published"] for each in lines) == published
        error_cls, error_det, acc_det = (float(each["ours"]) / 100 for each in lines)
        assert error_det == pytest.approx(1 - (1 - error_cls) * acc_det, abs=1e-4)
        assert 0 < error_cls < 0.3 and acc_det > 0.2  # chance is 0.375, and below 0.05
        assert "ilsvrc12, train (48 images) → val (32 images)" in lines[0]["our_protocol"]
    quoted = figures["score", "", "error_det", "Oxford_Mix"]
    assert (quoted["ours"], quoted["published"]) == ("", "50.0")
    assert figures["time", "", "", "EMAS"]["published"] == "58400"
    plans = [line.split() for line in table.err.splitlines()]
    built = [(row[2], row[3]) for row in plans if row[:1] == ["build"]]
    assert built.count(("detector-training", "24")) == 2
    assert built.count(("streamed-classifier", "48")) == 2
    assert built.count(("codes", "80")) == 2  # the second column has those of the first


def test_table_3_4_gives_the_loss_with_its_baseline(table):
    figures = table("table-3.4")
    rows = ["Baseline", "Compressed (32x)", "Compressed (32x) − Baseline"]
    before, after, change = (figures["score", "", row, "SuperCoding"] for row in rows)
    assert float(change["ours"]) == pytest.approx(
        float(after["ours"]) - float(before["ours"]), abs=0.002
    )
    assert change["published"] == "-1.6"


def test_figure_3_2_is_drawn_and_keeps_only_what_a_second_run_needs(table):
    first = table("figure-3.2", "gmm.size=2,4")
    assert {key[1::2] for key in first} == {("demo", "2"), ("demo", "4")}
    assert not any(each["published"] for each in first.values())
    assert Image.open("runs/tables/figure-3.2.png").size == (750, 600)
    assert not [*Path("runs").glob("**/encode/*"), *Path("runs").glob("**/pool/*")]
    second = table("figure-3.2", "gmm.size=2,4")
    assert "build" not in table.err.split()
    assert all(first[key] == second[key] for key in first if key[0] == "score")


def test_a_cell_that_fails_is_named_and_the_rest_are_kept(table):
    with pytest.raises(InputError, match="some figures are missing"):
        table("figure-3.2", "gmm.size=2,30000", "sample.size=30000", "features.step=24")
    text = Path("runs/tables/figure-3.2.md").read_text("utf-8")
    assert text.count("failed |") == 6 and "Ours (30000): failed: a GMM" in text


@pytest.mark.parametrize("name", NAMES)
def test_presets_default_to_the_papers_protocol_and_share_their_normalisation(name):
    configs = [Job.of(each).config for each in Layout.named(name).cells([]).values()]
    for dataset in (config.dataset for config in configs):
        is_withheld = getattr(dataset, "edition", "") in ("VOC2010", "VOC2011")
        is_withheld |= name == "table-6.2"
        assert dataset.test in (["val"] if is_withheld else ["test", None])  # the publisher's
    classifiers = [c for c in configs if not c.detection or c.detection.context]
    chapters = 2 if name in ("table-4.5", "table-7.1") else 1  # each weighs cells in its own way
    assert len({(config.pipeline.norm, config.svm) for config in classifiers}) == chapters


def test_split_overrides_are_for_the_first_data_set_unless_they_name_another():
    cells = Layout.named("figure-3.2").cells(
        ["dataset.test=val", "caltech101:dataset.trials=1", "seed=2"]
    )
    ends = {cell.group: overrides[-2:] for cell, overrides in cells.items()}
    assert ends == {
        "voc07": ["dataset.test=val", "seed=2"],
        "caltech101": ["dataset.trials=1", "seed=2"],
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("table-9.9", "Choose from: figure-3.2, .*figure-6.3, regions-table-1, .*table-3.2"),
        ("table-3.2 coding=vlad", "coding would change what table-3.2 compares"),
        ("figure-3.2 caltech101:gmm.size=8", "would change what"),
        ("figure-3.2 +classifier.pipeline.gmm.size=8", "would change what"),
        ("table-3.2 gmm.sise=3", "Did you mean 'gmm.size'"),
        ("table-3.2 output=a.json", "no use for output"),
        ("table-3.2 -m", "KEY=VALUE"),
        ("table-3.2 dataset.root=nowhere", "nowhere does not exist"),
        ("figure-3.2 caltech:seed=1", "They are: voc07, caltech101"),
    ],
)
def test_a_mistake_gets_a_message_and_no_work(tmp_path, monkeypatch, line, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        main(*line.split())
    assert not list(tmp_path.iterdir())


def test_make_passes_the_name_and_the_overrides():
    names = ["table-3.4", "figure-3.2", "regions-table-1"]
    line = ["make", "--dry-run", "--old-file=install", *names, "ARGS=seed=1"]
    shown = subprocess.run(line, cwd=HERE.parents[1], capture_output=True, text=True).stdout
    assert all(f"scripts.tables {name} seed=1" in shown for name in names)


def test_a_class_name_stays_text():
    rows = [["", "a b"], ["x|<b>*y*_\n[z](u) a_b", "1"], [r"[\input{x}] 5% & $_^~#", "2"]]
    assert r"x\|\<b\>\*y\*\_\\n\[z\](u) a_b" in markdown_table(rows, 1)
    expected = (
        r"{[}\textbackslash{}input\{x\}{]} 5\% \& \$\_\textasciicircum{}\textasciitilde{}\# & 2"
    )
    assert expected in latex_table(rows, 1)

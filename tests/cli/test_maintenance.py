import io
import os
import shutil
from pathlib import Path

import pytest
from support import written_scores


def shards():
    return sorted(Path("runs").rglob("*.h5"))


def test_status_lists_each_artifact(stage, vocrec):
    assert "No artifacts" in vocrec("status").out
    folder = stage("encode").json["artifact"]
    lines = {line.split()[0]: line for line in vocrec("status").out.splitlines()}
    assert len(lines) == 7 and lines[folder].split()[1] == "80"
    assert any("gmm.size=6" in line for line in lines.values())


def test_status_shows_settings_and_not_inputs(stage, vocrec):
    stage("train", "classifier=chi2", "classifier.map_order=1")
    lines = [line for line in vocrec("status").out.splitlines() if line.startswith("runs/train/")]
    settings = [line.partition("images.count=40")[2].strip() for line in lines]
    assert settings == ["svm.c=None", "", ""]


@pytest.mark.parametrize("options", [[], ["confirm=true", "dry_run=true"]])
def test_prune_only_shows_until_confirmed(stage, vocrec, options):
    folder = stage("encode").json["artifact"]
    before = shards()
    shown = vocrec("prune", *options).out
    assert folder in shown and "Nothing was removed" in shown and shards() == before


@pytest.mark.parametrize(("answer", "removed"), [("y\n", True), ("\n", False)])
def test_prune_asks_in_a_terminal(stage, vocrec, monkeypatch, answer, removed):
    stage("extract")
    terminal = io.StringIO(answer)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    vocrec("prune")
    assert (shards() == []) == removed


def test_prune_removes_only_what_vocrec_wrote(stage, vocrec):
    summary = stage("evaluate").json
    folder = Path(summary["artifact"])
    (folder / f".{'0' * 32}.tmp").touch()
    backup = shutil.copytree(folder, "runs/backup" / Path(folder.name))
    Path("runs/pool/mine").mkdir()
    mine = [folder / "notes.h5", Path("runs/pool/mine/manifest.json"), Path("runs/a.h5")]
    for path in mine:
        path.write_text("{}")
    expected = {*mine, Path(summary["run"]), *backup.iterdir(), *Path(summary["results"]).iterdir()}
    assert vocrec("prune", "confirm=true").code == 0
    assert {path for path in Path("runs").rglob("*") if path.is_file()} == expected


def test_a_damaged_manifest_is_mended_on_reuse(stage, vocrec):
    folder = stage("extract").json["artifact"]
    Path(folder, "manifest.json").write_text("")
    assert stage("extract").built == [] and folder in vocrec("status").out


def test_prune_by_stage_and_by_age(stage, vocrec):
    expected = written_scores(stage("evaluate").json)
    vocrec("prune", "stages=[encode]", "confirm=true")
    assert stage("evaluate").built == [] and stage("encode").built == ["codes"]

    stage("evaluate", "svm.c=7")
    for manifest in Path("runs").rglob("manifest.json"):
        os.utime(manifest, (0, 0))
    stage("evaluate")
    vocrec("prune", "unused_days=1", "confirm=true")
    assert written_scores(stage("evaluate").json) == expected
    assert stage("evaluate", "svm.c=7").built == ["classifier", "scores"]

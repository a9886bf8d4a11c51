import re
import shlex
from pathlib import Path

import pytest
from PIL import Image
from support import TINY, photograph, write

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture
def birds(vocrec):
    """Runs the commands that the docs give for a user's own photos."""
    for folder, count in {"photos": 12, "later": 2, "new": 1}.items():
        photograph(folder, range(count))

    def run(page):
        lines = re.findall(r"^vocrec .*(?:photos|birds).*", (ROOT / page).read_text("utf-8"), re.M)
        outcomes = [vocrec(*shlex.split(line, comments=True)[1:]) for line in lines]
        assert outcomes and [each.err for each in outcomes if each.code] == []

    return run


def test_the_commands_for_ones_own_photos_run(birds):
    for page in ("README.md", "docs/own-data.md", "docs/models.md"):
        birds(page)
    assert Path("predictions.csv").read_text().splitlines()[2].startswith("new/dog/0.jpg,dog,")


def test_the_commands_for_matching_ones_own_photos_run(vocrec):
    for path in photograph("photos", range(8)):
        write(Path("masks", *path.parts[1:]), Image.open(path).convert("L"))
    lines = re.findall(
        r"^vocrec (.*photos.*)", (ROOT / "docs/matching.md").read_text("utf-8"), re.M
    )
    assert [vocrec(*line.split(), *TINY).code for line in lines] == [0, 0]
    assert len(list(Path("cells").rglob("*.cells.jpg"))) == 6


def test_the_commands_for_detection_run(vocrec, demo):
    demo.rename("cells")
    photograph("new", range(1))
    for page in ("README.md", "docs/detection.md"):
        for line in re.findall(r"^vocrec (.*cells.*)", (ROOT / page).read_text("utf-8"), re.M):
            quick = [*TINY, "detector.rounds=0"] if "task" in line else []
            outcome = vocrec(*shlex.split(line), *quick)
            assert outcome.code == 0, outcome.err
    assert Path("boxes.csv").exists() and len(list(Path("drawn").rglob("*.jpg"))) == 3


def test_the_commands_for_fusing_features_run(stage):
    lines = re.findall(
        r"^vocrec (.*features.*)", (ROOT / "docs/settings.md").read_text("utf-8"), re.M
    )
    assert [bool(stage(*shlex.split(line)).out) for line in lines] == [True] * 3


def test_the_python_examples_run(birds):
    birds("README.md")
    names = {}
    for example in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S
    ):
        exec(example, names)
    assert names["found"].label == "owl" and names["search"].best_score_ > 0.8
    assert names["accuracy"] > 0.8
    assert list(names["guesses"]) == names["labels"] and names["vector"].shape == (8 * 32,)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_headings_that_exist(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]

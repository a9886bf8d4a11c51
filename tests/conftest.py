import importlib
import importlib.util
import json
import os
import shutil
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

import hypothesis
import pytest
from support import ALBUM, SMALL, TINY, photograph

from vocrec import simd
from vocrec.cli.main import main
from vocrec.datasets.demo import Demo

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")

PACKAGE = Path(__file__).parents[1] / "vocrec"
sys.path.append(str(PACKAGE.parent))  # for `scripts`; last, so that an installed vocrec comes first
KERNELS = [
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts) for path in PACKAGE.rglob("_*.pyx")
]
KERNELS.remove("simd._cpu")


def skip_outside_ci(reason):
    (pytest.fail if os.environ.get("CI") and os.environ.get("VOCREC_TEST_DATA") else pytest.skip)(
        reason
    )


@pytest.fixture(params=simd.AVAILABLE)
def instruction_set(request, monkeypatch):
    """Repeats a test with the kernels of each instruction set that this machine has."""
    for name in KERNELS:
        package, kernel = name.rsplit(".", 1)
        front = importlib.import_module(f"vocrec.{package}.{kernel[1:]}")
        monkeypatch.setattr(front, kernel, simd.load_kernel(f"vocrec.{name}", request.param))
    return request.param


@pytest.fixture(scope="session")
def vlfeat():
    if not importlib.util.find_spec("cyvlfeat"):
        skip_outside_ci("needs cyvlfeat: make vlfeat")
    return importlib.import_module("vocrec.vlfeat")


@pytest.fixture(scope="session")
def transformers():
    if not importlib.util.find_spec("transformers"):
        skip_outside_ci("needs the extra `deep`: make deep")
    return importlib.import_module("transformers")


@pytest.fixture(scope="session")
def chromium():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        skip_outside_ci("needs Chromium on PATH")
    return path


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("VOCREC_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        skip_outside_ci("needs real data: VOCREC_TEST_DATA")
    return folder.resolve()


@pytest.fixture(scope="session")
def photos(real_data):
    return sorted((real_data / "voc07-mini/VOC2007/JPEGImages").glob("*.jpg"))[::80]


@pytest.fixture(scope="session")
def voc_annotations(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("VOCdevkit")
    with tarfile.open(real_data / "voc07-annotations.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "VOC2007"


@pytest.fixture(scope="session")
def pristine_demo(tmp_path_factory):
    root = tmp_path_factory.mktemp("demo")
    Demo(root=str(root), images=80).open(root)
    return root


@pytest.fixture
def demo(pristine_demo, tmp_path, monkeypatch):
    """An empty working directory but for a copy of the demo images, free to damage."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(pristine_demo, tmp_path / "images")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    def planned(self, action):
        rows = [line.split() for line in (self.err + self.out).splitlines()]
        return [row[2] for row in rows if row[:1] == [action]]

    @property
    def built(self):
        return self.planned("build")


@pytest.fixture
def vocrec(tmp_path, monkeypatch, capsys):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    for name in ("HYDRA_FULL_ERROR", "OPENBLAS_NUM_THREADS", "VOCREC_SWEEP_FOLDER"):
        monkeypatch.setenv(name, "1")  # so that it is put back

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["vocrec", *map(str, arguments)])
        code, message = 0, ""
        try:
            main()
        except SystemExit as stop:
            code, message = (1, stop.code) if isinstance(stop.code, str) else (stop.code, "")
        out, err = capsys.readouterr()
        return Outcome(code, out, err + message)

    return call


@pytest.fixture
def attempt(vocrec):
    """Runs a command line, and adds the JSON that it writes."""

    def call(*arguments):
        Path("out.json").unlink(missing_ok=True)
        outcome = vocrec(arguments[0], "output=out.json", *arguments[1:])
        if Path("out.json").exists():
            outcome.json = json.loads(Path("out.json").read_text())
        return outcome

    return call


@pytest.fixture
def succeed(attempt):
    def call(*arguments):
        outcome = attempt(*arguments)
        assert outcome.code == 0, outcome.err
        return outcome

    return call


@pytest.fixture
def stage(succeed, demo):
    """Runs a stage on the small demo, and expects it to succeed."""
    return lambda command, *overrides: succeed(command, *SMALL, *overrides)


@pytest.fixture
def album(succeed):
    """The same for a folder of three classes with twelve photos each."""
    photograph("album", range(12))
    return lambda command, *overrides: succeed(command, *ALBUM, *TINY, *overrides)


@pytest.fixture
def members(succeed):
    """The ids in each split, as `vocrec check` gives them."""

    def call(*overrides):
        splits = succeed("check", *overrides).json["splits"]
        return {name: set(split["ids"]) for name, split in splits.items()}

    return call


@pytest.fixture(scope="session")
def metadata(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("metadata")
    with tarfile.open(real_data / "dataset-metadata.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder

"""Many images of many classes: how time and memory grow, and what that means for ILSVRC 2012."""

import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from scripts.bench.timing import command, heading, note, outcome
from vocrec.files import total_size
from vocrec.learning.streaming import teams_of
from vocrec.report.tables import text_table
from vocrec.units import format_bytes, format_duration

CLASSES, SIDE = 1000, 64
SHORT = ["gmm.size=32", "pca.dim=32"]
#: The classifier of the thesis's section 6.5.2.
THESIS = ["features=sift_color", "features.step=6", "pca.dim=60", "svm.c=1"]
ILSVRC_TRAIN, ILSVRC_VAL = 1_281_167, 50_000


def generate(root: Path, each: int) -> list[str]:
    """A class is a texture of four waves. An image has a piece of it, under another's and noise."""
    rng = np.random.default_rng(0)
    waves = rng.normal(0, 0.35, (CLASSES, 4, 2)).astype(np.float32)
    pixels = np.indices((2 * SIDE, 2 * SIDE), np.float32)
    textures = [np.sin(np.tensordot(own, pixels, 1)).sum(axis=0) for own in waves]

    def piece(kind: int) -> np.ndarray:
        y, x = rng.integers(SIDE, size=2)
        return textures[kind][y : y + SIDE, x : x + SIDE]

    for kind in range(CLASSES):
        (root / f"class{kind}").mkdir(parents=True)
        for number in range(each):
            image = 25 * piece(kind) + 20 * piece(int(rng.integers(CLASSES)))
            image += rng.normal(128, 12, image.shape)
            path = root / f"class{kind}" / f"{number}.jpg"
            Image.fromarray(image.clip(0, 255).astype(np.uint8)).save(path)
    return ["dataset=folder", f"dataset.root={root}"]


def growth(scratch: Path) -> None:
    heading(f"`vocrec evaluate {' '.join(SHORT)}`, cold, on {CLASSES:,} classes of small images")
    each_image = {}
    for count, extra in ((10_000, []), (10_000, ["svm.memory=0"]), (100_000, [])):
        data = generate(scratch / "images", count // CLASSES)
        line = [*data, *SHORT, *extra, f"workdir={scratch / 'runs'}"]
        usage, result = outcome("evaluate", line, scratch)
        solver = "streaming" if "streamed_passes" in result else "Gram matrix"
        each_image[count, solver] = usage.wall / count
        note(
            f"{count:,} images, {solver}: {1e3 * usage.wall / count:.2f} ms an image; peak memory "
            f"{format_bytes(usage.peak_memory)}; accuracy {100 * result['value']:.1f}"
        )
        spent = _stage_seconds(scratch / "runs")
        note("  ms an image: " + ", ".join(f"{s} {1e3 * t / count:.2f}" for s, t in spent.items()))
        if count == 100_000:
            usage, _ = outcome("export", [*line, f"model={scratch / 'model.h5'}"], scratch)
            note(f"then export: {usage.wall:.0f} s; peak memory {format_bytes(usage.peak_memory)}")
        for folder in ("images", "runs"):
            shutil.rmtree(scratch / folder)
    *few, many = each_image.values()
    note(f"time an image: {many / min(few):.2f}x the lesser at 10,000 (target 1.3x; memory 4 GB)")


def sizing(voc: Sequence[str], scratch: Path) -> None:
    """Photographs give the cost of an image, and generated classes that of the solver."""
    heading(f"The cost of `{' '.join(THESIS)}`, on one core")
    line = [*voc, *THESIS, "cache.budget=0", "dataset.train_per_class=20"]
    line += ["dataset.test_per_class=20", f"workdir={scratch / 'photos'}"]
    command("train-gmm", *line)
    usage = command("pool", *line, "threads=1")
    images = sum(build["items"] for build in _builds(next(scratch.glob("photos/*/vectors-*"))))
    disk = [total_size(scratch.glob(f"photos/*/{n}-*/*")) / images for n in ("codes", "vectors")]
    seconds = usage.cpu / images
    sizes = f"codes {format_bytes(disk[0])}, vectors {format_bytes(disk[1])}"
    note(f"an image: {1e3 * seconds:.0f} ms; {sizes}")

    line = [
        *generate(scratch / "images", 10),
        *THESIS,
        "svm.memory=0",
        f"workdir={scratch / 'runs'}",
    ]
    command("pool", *line)
    usage, result = outcome("train", [*line, "threads=1"], scratch)
    pair = usage.cpu / result["train_images"] / CLASSES
    note(
        f"an image and a class: {1e6 * pair:.1f} µs, in {result['streamed_passes']} passes; "
        f"peak memory {format_bytes(usage.peak_memory)}"
    )
    heading("Projected for classification on ILSVRC 2012")
    total, teams = ILSVRC_TRAIN + ILSVRC_VAL, len(teams_of(CLASSES))
    rows = [["cores", "images", "solver", "both"]]
    for cores in (1, 16, 256):
        parts = total * seconds / cores, ILSVRC_TRAIN * CLASSES * pair / min(cores, teams)
        rows.append([str(cores), *map(format_duration, [*parts, sum(parts)])])
    print(text_table(rows))
    note(f"codes {format_bytes(total * disk[0])}, vectors {format_bytes(total * disk[1])}")


def _builds(artifact: Path) -> list[dict[str, float]]:
    return json.loads((artifact / "manifest.json").read_text())["builds"]


def _stage_seconds(workdir: Path) -> dict[str, float]:
    spent: dict[str, float] = defaultdict(float)
    for path in sorted(workdir.glob("*/*/manifest.json")):
        spent[path.parts[-3]] += sum(build["seconds"] for build in _builds(path.parent))
    return spent

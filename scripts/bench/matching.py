"""Hierarchical matching: what a saliency map costs, and what pooling for each class does."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from scripts.bench.timing import Usage, command, compare, each, heading, in_three_sizes, note
from vocrec.datasets.pictures import ImageFile
from vocrec.model.file import load
from vocrec.model.graphs import in_order
from vocrec.stages.encode import Encoded
from vocrec.stages.side import SideMaps
from vocrec.store.memory import MemoryRun
from vocrec.store.nodes import ImageValues
from vocrec.units import format_bytes

#: A classifier that costs next to nothing, for a run that is only to make the maps.
TRIVIAL = ["features.step=64", "pca.dim=2", "gmm.size=1", "sample.size=100"]


def saliency(overrides: Sequence[str], paths: Sequence[Path], scratch: Path) -> None:
    file, few = scratch / "model.h5", ["dataset.train_per_class=4", "pooling=ghm_saliency"]
    command("export", *overrides, *few, f"model={file}", f"workdir={scratch}")
    nodes = in_order(load(file).output)
    maps, codes = (next(n for n in nodes if isinstance(n, kind)) for kind in (SideMaps, Encoded))

    heading("From a JPEG, CPU time on one thread")
    for name, files in in_three_sizes(paths, scratch).items():
        images = list(map(ImageFile.of, files))
        ours, peer = (
            each(lambda i, n: ImageValues(MemoryRun(), i)(n), images, [n] * len(images), repeats=3)
            for n in (maps, codes)
        )
        compare(f"saliency map, {name}", ours, {"its codes": peer}, {"its codes": 1})


def class_specific(overrides: Sequence[str], detectors: Path, scratch: Path) -> None:
    """`detectors` is a workdir that has the detectors and their maps, or is given them."""
    line = [*overrides, *TRIVIAL, "pooling=ghm_object", "cache.budget=0"]
    command("pool", *line, f"workdir={detectors}")

    def cold(pooling: str) -> Usage:
        workdir, result = scratch / pooling, scratch / "result.json"
        shutil.copytree(detectors, workdir, copy_function=os.link)
        before = _size(workdir)
        choices = [f"pooling={pooling}", f"workdir={workdir}", f"output={result}"]
        usage = command("evaluate", *overrides, *choices)
        figures = json.loads(result.read_bytes())
        note(
            f"{pooling}: {figures['metric']} {100 * figures['value']:.2f}; peak memory "
            f"{format_bytes(usage.peak_memory)} (target 8 GB); disk "
            f"{format_bytes(_size(workdir) - before)} (target 25 GB), beside {format_bytes(before)}"
        )
        shutil.rmtree(workdir)
        return usage

    heading("`vocrec evaluate` with only the maps at hand, wall time on all cores")
    peer, pyramid = "8 × pooling=spm", cold("spm").wall
    for pooling in ("ghm_object", "ghm_obj_hierarchy"):
        compare(pooling, wall := cold(pooling).wall, {peer: 8 * pyramid}, {peer: 1})
        note(f"{wall / pyramid:.1f} runs with the pyramid")


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*"))

"""What three rounds of Context-SVM cost, and what a context of noise does."""

import json
import os
import shutil
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from scripts.bench.matching import TRIVIAL
from scripts.bench.timing import command, compare, heading, note
from vocrec.datasets.examples import Split
from vocrec.evaluation import devkit
from vocrec.evaluation.detection import Detections
from vocrec.units import format_bytes


def rounds(
    overrides: Sequence[str], splits: Sequence[Split], detectors: Path, scratch: Path
) -> None:
    """`detectors` is a workdir that has the part model and its boxes, or is given them."""
    command("contextualize", *overrides, *TRIVIAL, "context=fuse", f"workdir={detectors}")
    workdir, result = scratch / "runs", scratch / "result.json"
    shutil.copytree(detectors, workdir, copy_function=os.link)
    line = ["evaluate", *overrides, f"workdir={workdir}", f"output={result}"]

    def change() -> str:
        figures = json.loads(result.read_bytes())
        plain = next(e for e in figures["other_metrics"] if e["metric"] == "map_no_context")
        return f"mAP {100 * figures['value']:.2f} from {100 * plain['value']:.2f}"

    heading("`vocrec evaluate` with the Gram matrix and the boxes at hand, wall time on all cores")
    peer, cold = "cold, without context", command(*line).wall
    for method in ("lsi", "amm"):
        usage = command(*line, f"context={method}")
        compare(f"context={method}", usage.wall, {peer: cold}, {peer: 1})
        note(f"{change()}; peak memory {format_bytes(usage.peak_memory)}")

    heading("With a context that is pure noise (target: a change of at most 0.5)")
    noise = _noise(scratch / "noise", splits)
    for task, key in (("classification", "detections"), ("detection", "scores")):
        for method, count in product(("lsi", "amm"), (1, 3)):
            choice = [f"task={task}", f"context={method}", f"context.rounds={count}"]
            command(*line, *choice, f"context.{key}={noise}")
            note(f"{' '.join(choice)}: {change()}")


def _noise(folder: Path, splits: Sequence[Split]) -> Path:
    """Result files of both kinds, with a random score, and a box, for each image and class."""
    rng = np.random.default_rng(0)
    for split in splits:
        images, boxes = np.arange(len(split)), np.tile([10.0, 10, 60, 60], (len(split), 1))
        for name in split.classes:
            cls, det = (folder / devkit.result_name(k, split.name, name) for k in ("cls", "det"))
            devkit.write_scores(cls, split.ids, rng.normal(size=len(split)))
            found = Detections(images, rng.normal(size=len(split)), boxes)
            devkit.write_detections(det, split.ids, found)
    return folder

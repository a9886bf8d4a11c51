"""What three rounds of Context-SVM cost, beside a classification from nothing."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from scripts.bench.matching import TRIVIAL
from scripts.bench.timing import command, compare, heading, note
from vocrec.units import format_bytes


def rounds(overrides: Sequence[str], detectors: Path, scratch: Path) -> None:
    """`detectors` is a workdir that has the part model and its boxes, or is given them."""
    command("contextualize", *overrides, *TRIVIAL, "context=fuse", f"workdir={detectors}")
    workdir, result = scratch / "runs", scratch / "result.json"
    shutil.copytree(detectors, workdir, copy_function=os.link)
    line = ["evaluate", *overrides, f"workdir={workdir}", f"output={result}"]

    heading("`vocrec evaluate` with the Gram matrix and the boxes at hand, wall time on all cores")
    peer, cold = "cold, without context", command(*line).wall
    for method in ("lsi", "amm"):
        usage = command(*line, f"context={method}")
        compare(f"context={method}", usage.wall, {peer: cold}, {peer: 1})
        figures = json.loads(result.read_bytes())
        ours, plain = (100 * each["value"] for each in (figures, figures["other_metrics"][-1]))
        note(f"mAP {ours:.2f} from {plain:.2f}; peak memory {format_bytes(usage.peak_memory)}")

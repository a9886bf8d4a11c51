"""What the store and the executor cost a run."""

import filecmp
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from scripts.bench.timing import command, compare, heading, note, program

#: One module of each dependency, and those of them that a cached run loads.
USED = "cv2, h5py, hydra, numpy, omegaconf, PIL.Image, psutil, threadpoolctl, tqdm, xxhash, yaml"
ALL = f"{USED}, jinja2, joblib, lxml.etree, matplotlib, scipy, sklearn"
REPEATS, COLD_REPEATS = 9, 3


def cached(voc: Sequence[str], workdir: Path) -> None:
    heading("`vocrec evaluate` on VOC with nothing to build: median wall time")
    line = ["evaluate", *voc, f"workdir={workdir}"]
    command(*line)
    rounds = [
        [command(*line), *(program(sys.executable, "-c", f"import {each}") for each in (ALL, USED))]
        for _ in range(REPEATS)
    ]
    ours, every, used = (median(u.wall for u in own) for own in zip(*rounds, strict=True))
    note(f"{ours:.2f} s: {ours / every:.2f}x importing its dependencies, {every:.2f} s (target 2x)")
    note(f"and {ours / used:.2f}x importing only those that it loads, {used:.2f} s")


def dask(voc: Sequence[str], scratch: Path) -> None:
    heading("`vocrec evaluate` on VOC, cold, on two cores: median wall time with start-up")
    here, there = scratch / "local", scratch / "dask"

    def cold(workdir: Path) -> float:
        shutil.rmtree(workdir, ignore_errors=True)
        line = [*voc, "threads=2", f"executor={workdir.name}", f"workdir={workdir}"]
        return command("evaluate", *line).wall

    # They take turns, since a machine's speed can drift by more than they differ.
    pairs = [(cold(here), cold(there)) for _ in range(COLD_REPEATS)]
    local, cluster = map(median, zip(*pairs, strict=True))
    compare("two Dask workers", cluster, {"two threads": local}, {"two threads": 0.85})
    note("each pair: " + ", ".join(f"{ours:.0f} s against {peer:.0f} s" for peer, ours in pairs))
    paths = [*here.glob("[!c]*/*/*.h5"), *here.glob("results/*/*")]
    names = [str(path.relative_to(here)) for path in paths]
    same, _, _ = filecmp.cmpfiles(here, there, names, shallow=False)
    note(f"{len(same):,} of {len(names):,} shards and result files are identical, byte for byte")

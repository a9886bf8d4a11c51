"""JPEG to Fisher vector through the command line, from a cold cache."""

import filecmp
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from scripts.bench import peers
from scripts.bench.timing import Usage, command, compare, heading, note, timed
from vocrec.coding.gmm import Mixture
from vocrec.features.pca import Projection
from vocrec.parallel import usable_cores
from vocrec.units import format_bytes

NUMPY, VLFEAT = "cyvlfeat SIFT + NumPy", "VLFeat"


def cold_run(
    overrides: Sequence[str],
    paths: Sequence[Path],
    some: Sequence[Path],
    vocabulary: tuple[Projection, Mixture],
    scratch: Path,
) -> None:
    """Ours runs on all `paths` and pays for start-up, hashing and writing; peers run on `some`."""
    projection, mixture = vocabulary

    def stage(name: str, workdir: str, threads: int = 1) -> Usage:
        return command(name, *overrides, f"workdir={scratch / workdir}", f"threads={threads}")

    heading(f"extract + encode + pool, CPU time an image, {len(paths):,} images")
    extract = stage("extract", "one")
    stage("train-gmm", "one", usable_cores())
    for copy in ("two", "apart"):
        shutil.copytree(scratch / "one", scratch / copy)
    pool = stage("pool", "one")
    apart = stage("encode", "apart").cpu + stage("pool", "apart").cpu
    shutil.rmtree(scratch / "apart")

    encoders = {NUMPY: peers.numpy_encoder(mixture), VLFEAT: peers.vlfeat_encoder(mixture)}
    theirs = dict.fromkeys(encoders, 0.0)
    for path in some:
        seconds, points = timed(partial(peers.projected_root_sift, path, projection))
        for name, encode in encoders.items():
            theirs[name] += (seconds + timed(partial(encode, points))[0]) / len(some)
    targets = {NUMPY: 3, VLFEAT: 10}
    compare("extract, then pool", (extract.cpu + pool.cpu) / len(paths), theirs, targets)
    compare("extract, encode, then pool", (extract.cpu + apart) / len(paths), theirs, targets)

    heading("Threads: wall time of `vocrec pool`, an image")
    two = stage("pool", "two", threads=2).wall / len(paths)
    compare("two threads", two, {"one thread": pool.wall / len(paths)}, {"one thread": 1.8})
    shards = [str(path.relative_to(scratch / "one")) for path in (scratch / "one").rglob("*.h5")]
    same, _, _ = filecmp.cmpfiles(scratch / "one", scratch / "two", shards, shallow=False)
    note(f"{len(same):,} of {len(shards):,} shards are identical, byte for byte")


def whole_job(overrides: Sequence[str], workdir: Path) -> None:
    heading("`vocrec evaluate pooling=spm` at the default settings, cold, on all cores")
    usage = command("evaluate", *overrides, "pooling=spm", f"workdir={workdir}")
    disk = sum(path.stat().st_size for path in workdir.rglob("*"))
    note(
        f"{usage.wall:.0f} s; peak memory {format_bytes(usage.peak_memory)} (target 3 GB); "
        f"disk {format_bytes(disk)} (target 10 GB)"
    )

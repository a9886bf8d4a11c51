"""Adaptable regions: what a search costs, and what training the full model does."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from scripts.bench import kernels
from scripts.bench.timing import command, compare, each, heading, in_three_sizes, note
from scripts.tables.running import Job
from vocrec.arrays import FloatArray, IntArray
from vocrec.coding.gmm import Mixture
from vocrec.datasets.pictures import ImageFile
from vocrec.features.pca import Projection
from vocrec.model.graphs import detached, per_image_inputs
from vocrec.parallel import SERIAL, no_progress
from vocrec.regions.inference import RegionModel
from vocrec.regions.tiles import Tiles
from vocrec.stages.run import graphs_of
from vocrec.stages.search import Latents
from vocrec.store.memory import MemoryRun
from vocrec.store.nodes import ImageValues
from vocrec.store.runner import Runner
from vocrec.store.store import Store
from vocrec.units import format_bytes


def searching(
    overrides: Sequence[str],
    paths: Sequence[Path],
    fisher: tuple[Projection, Mixture],
    workdir: Path,
    scratch: Path,
) -> None:
    """`workdir` has the full model, or is given it."""
    line = [*overrides, "classifier=regions", f"workdir={workdir}"]
    command("evaluate", *line)
    _, (graph,) = graphs_of("evaluate", Job.of(line).config, workdir, no_progress)
    (latents,) = per_image_inputs(
        detached(graph.outcome, Runner(Store(workdir), SERIAL, no_progress))
    )
    assert isinstance(latents, Latents)
    lookups = [ImageValues(MemoryRun(), ImageFile.of(path)) for path in paths[:3]]
    search, get = latents.search, lookups[0]
    model, windows = get(search.model), search.windows(get.image, get)
    tiles = [lookup(search.outlook.tiles) for lookup in lookups]

    def encode(path: Path) -> FloatArray:
        return kernels.fisher_vector(fisher[1], fisher[0](kernels.describe(path)))

    heading(f"{len(windows.boxes)} windows and {search.classes} classes, CPU time on one thread")
    tasks = {
        "ours": lambda k: model.best(tiles[k], windows),
        "NumPy loop, without CRF": lambda k: _numpy_loop(model, tiles[k], windows.boxes),
        "Fisher vector, from JPEG": lambda k: encode(paths[k]),
    }
    # In turns, so that a slow spell of the machine is not one task's alone.
    turns = [[[each(task, [k]) for task in tasks.values()] for _ in range(3)] for k in range(3)]
    peers = dict(zip(tasks, np.min(turns, axis=1).mean(axis=0).tolist(), strict=True))
    ours, expected = peers.pop("ours"), _numpy_loop(model, tiles[0], windows.boxes)
    compare("search, from tiles", ours, peers, dict(zip(peers, (50, 0.2), strict=True)))
    plain = RegionModel(model.structure, model.appearances, model.biases, 0 * model.pairs)
    error = abs(plain.best(tiles[0], windows).scores - expected).max()
    note(f"without pairwise scores, the two searches differ by at most {error:.1g}")

    for name, files in in_three_sizes(paths, scratch).items():
        ours = each(lambda path: ImageValues(MemoryRun(), ImageFile.of(path))(latents), files)
        compare(f"from JPEG, {name}", ours, {"Fisher vector, from JPEG": each(encode, files)})


def training(overrides: Sequence[str], scratch: Path) -> None:
    heading("`vocrec evaluate classifier=regions`, cold, on all cores")
    usage = command("evaluate", *overrides, "classifier=regions", f"workdir={scratch}")
    note(f"{usage.wall / 60:.1f} minutes (target: 90 on two cores)")
    note(f"peak memory {format_bytes(usage.peak_memory)} (target: 10 GB)")


def _numpy_loop(model: RegionModel, tiles: Tiles, windows: IntArray) -> FloatArray:
    """Each class's best score by Eq. 3. It shares our tiles, and scores all classes at once."""
    structure, side = model.structure, tiles.side
    maxima = np.zeros((side, side, structure.words), np.int8)
    owners = np.arange(side**2).repeat(np.diff(tiles.starts))
    maxima.reshape(side**2, -1)[owners, tiles.words] = tiles.values
    classes = len(model.biases)
    best = np.full(classes, -np.inf, np.float32)
    pools = [
        (p, model.appearances[:, p.regions].reshape(-1, structure.words)) for p in structure.pools
    ]
    for boxes in structure.rectangles(windows, side):
        pooled = np.array(
            [maxima[y:bottom, x:right].max((0, 1), initial=0) for x, y, right, bottom in boxes],
            np.float32,
        )
        pooled /= np.linalg.norm(pooled, axis=1, keepdims=True).clip(1)
        total = np.zeros(classes, np.float32)
        for pool, weights in pools:
            scores = model.biases[:, pool.regions, : len(pool) + pool.is_mixed].copy()
            seen = (weights @ pooled[pool.regions].T).reshape(classes, len(pool), -1)
            scores[..., : len(pool)] += seen.swapaxes(1, 2)
            total += scores.max(axis=2).sum(axis=1)
        best = np.maximum(best, total)
    return best

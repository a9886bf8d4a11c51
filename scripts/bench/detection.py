"""EMAS: a thousand classes in an image, and the training of twenty."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from scipy import sparse

from scripts.bench.timing import command, compare, each, heading, note
from scripts.widening import with_values
from vocrec.arrays import FloatArray
from vocrec.datasets.pictures import ImageFile
from vocrec.detection.confidence import Confidence
from vocrec.detection.pointwise import score_maps
from vocrec.detection.scene import Scene
from vocrec.detection.search import Search
from vocrec.detection.sizes import Sizes
from vocrec.detection.subarray import best_windows
from vocrec.learning.calibration import Calibration
from vocrec.learning.linear import LinearModel
from vocrec.model.file import load, save
from vocrec.model.graphs import in_order
from vocrec.model.model import Model
from vocrec.stages.scenes import Staged
from vocrec.store.memory import MemoryRun
from vocrec.units import format_bytes

CLASSES = 1000
#: The peer scores so many classes, and its time is scaled up.
PEER_CLASSES = 40
PRODUCT, SCIPY = "3 × one matrix product", "SciPy sparse + scan"


def thousand_classes(overrides: Sequence[str], paths: Sequence[Path], scratch: Path) -> None:
    """The vocabularies are real, and the weights random. The peers are given the coded points."""
    file, few = scratch / "model.h5", ["dataset.train_per_class=8", "detector.rounds=0"]
    command(
        "export", *overrides, *few, "experiment=ch6_ilsvrc", f"model={file}", f"workdir={scratch}"
    )
    model = load(file)
    (staged,) = (node for node in in_order(model.output) if isinstance(node, Staged))
    scenes = list(MemoryRun().values(staged, tuple(map(ImageFile.of, paths))))
    model = _widened(model, scenes[0])
    weights = model.fitted["detector"].value.filters.weights[:, 0]
    pairs = round(fmean(sum(len(c.codes.words) for c in scene.channels) for scene in scenes))

    heading(f"{CLASSES:,} classes, JPEG to boxes with context, CPU time an image, one thread")
    model.predict(paths[0], threads=1)  # lays out the weights, which happens once
    ours = each(partial(model.predict, threads=1), [paths], repeats=2) / len(paths)
    rows, matrix = np.ones((pairs, 120), np.float32), np.ones((120, CLASSES), np.float32)
    product = each(partial(np.matmul, out=rows @ matrix), [rows], [matrix], repeats=3)
    scipy = fmean(_class_by_class(scene, weights) for scene in scenes[:4])
    compare("Model.predict", ours, {PRODUCT: 3 * product, SCIPY: scipy}, {PRODUCT: 1, SCIPY: 10})
    note(f"{pairs:,} pairs an image; ours takes {ours / product:.2f}x the product")
    save(model, file)
    usage = command("predict", f"model={file}", "threads=1", *map(str, paths))
    note(
        f"vocrec predict: {usage.cpu / len(paths):.2f} s an image over {len(paths)}, start-up "
        f"included; peak memory {format_bytes(usage.peak_memory)}"
    )


def _widened(model: Model, scene: Scene) -> Model:
    def random(*shape: int) -> FloatArray:
        return np.random.default_rng(0).standard_normal((CLASSES, *shape), np.float32)

    old = {role: given.value for role, given in model.fitted.items()}
    ones, filters = np.ones(CLASSES, np.float32), old["detector"].filters
    filters = replace(filters, weights=random(*filters.weights.shape[1:]), biases=ones)
    offsets = score_maps(scene, filters).sum(axis=(0, 1)) / scene.counts.sum()
    classifiers = LinearModel(random(filters.weights[0].size), ones)
    values = {
        "detector": Search(filters, offsets, ones, Sizes(random(2), random(2, 2))),
        "classifier": replace(old["classifier"], model=classifiers),
        "calibration": Calibration(ones, ones, exclusive=True),
        "aligned-confidence": Confidence(random(3 + CLASSES)),
    }
    return with_values(model, CLASSES, values)


def _class_by_class(scene: Scene, weights: FloatArray) -> float:
    """Building the sparse matrix of pointwise vectors is not counted."""
    blocks, tiles = [], []
    for number, (channel, pairs) in enumerate(zip(scene.channels, scene.pairs, strict=True)):
        words, mixture = channel.codes.words, channel.mixture
        points = np.repeat(channel.points, channel.codes.counts, axis=0)
        z = (points - mixture.means[words]) / np.sqrt(mixture.variances[words])
        gamma = (channel.codes.weights / np.sqrt(mixture.priors[words]))[:, None]
        values = np.hstack([gamma * z, gamma * (z * z - 1) / 2**0.5]).astype(np.float32)
        starts = np.append(0, channel.codes.counts.cumsum(dtype=np.int32))
        columns, shape = 2 * words.astype(np.int32) + number, (len(starts) - 1, weights[0].size)
        blocks.append(sparse.bsr_array((values[:, None], columns, starts), shape))
        tiles.append(pairs.tiles[np.unique(pairs.owners, return_index=True)[1]])
    places, vectors = np.concatenate(tiles), sparse.vstack(blocks, "bsr")

    def search(vectors: Any, own: FloatArray) -> None:
        scores = np.bincount(places, vectors @ own.ravel(), scene.counts.size)
        best_windows(scores.reshape(*scene.shape, 1).astype(np.float32))

    layouts = vectors, vectors.tocsr()  # whichever is faster
    return CLASSES * min(each(partial(search, v), list(weights[:PEER_CLASSES])) for v in layouts)


def training(overrides: Sequence[str], scratch: Path) -> None:
    heading("`vocrec train` from a cold cache, wall time on all cores")
    classifier = command("train", *overrides, f"workdir={scratch / 'classifier'}")
    line = [*overrides, "task=detection", "detector=emas", f"workdir={scratch}"]
    emas = command("train", *line)
    peer = "15 × the classifier"
    compare("detector=emas", emas.wall, {peer: 15 * classifier.wall}, {peer: 1})
    note(
        f"{emas.wall / classifier.wall:.1f} classification runs; "
        f"peak memory {format_bytes(emas.peak_memory)} (target 8 GB)"
    )
    testing = command("evaluate", *line, f"output={scratch / 'result.json'}")
    result = json.loads((scratch / "result.json").read_bytes())
    metrics = (f"{e['metric']} {100 * e['value']:.2f}" for e in [result, *result["other_metrics"]])
    note(f"evaluate then takes {testing.wall:.0f} s: {', '.join(metrics)}")

"""The part model: twenty classes in an image, and their training."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import fftconvolve

from scripts.bench.timing import command, compare, each, heading, note
from scripts.widening import widened
from vocrec.arrays import FloatArray
from vocrec.detection.dpm.model import both_ways
from vocrec.features.images import ImageLoader
from vocrec.features.pyramid import HogPyramid
from vocrec.model.file import load, save
from vocrec.units import format_bytes, format_duration

CLASSES = 20
#: The slow peers apply so many roots and so many parts, and their time is scaled up.
PEER_FILTERS = 6
OPENCV, SCIPY, NUMPY = "cv2.filter2D", "scipy fftconvolve", "NumPy, one product a level"

#: Applies filters (n, rows, columns, channels) to a level (rows, columns, channels).
Peer = Callable[[FloatArray, FloatArray], object]


def twenty_classes(overrides: Sequence[str], paths: Sequence[Path], scratch: Path) -> None:
    """The peers are given the pyramids, and compute only the filters' responses."""
    file, line = scratch / "model.h5", [*overrides, "task=detection", "detector=dpm"]
    brief = ["dataset.train_per_class=8", "detector.root_rounds=0", "detector.rounds=1"]
    command("export", *line, *brief, f"model={file}", f"workdir={scratch}")
    model = widened(load(file), CLASSES)
    filters = both_ways(model.fitted["detector"].value)
    roots = [filters.root(k)[None] for k in range(len(filters))]
    parts = filters.parts.reshape(-1, *filters.parts.shape[2:])
    images = [ImageLoader()(path, "RGB") for path in paths]

    def peer_seconds(peer: Peer, most: int) -> float:
        total = 0.0
        for pyramid in map(HogPyramid(), images):
            levels = [pyramid.level(k).astype(np.float32) for k in range(len(pyramid.levels))]
            some = roots[:: len(roots) // PEER_FILTERS]
            for chosen, weights, scale in (
                *((levels[pyramid.octave :], root, len(roots) / len(some)) for root in some),
                (levels[: -pyramid.octave], parts[:most], len(parts) / most),
            ):
                total += scale * len(chosen) * each(partial(peer, weights), chosen)
        return total / len(images)

    heading(f"The part model for {CLASSES} classes, JPEG to boxes, CPU time an image, one thread")
    model.predict(paths[0], threads=1)  # transforms the filters, which happens once
    ours = each(partial(model.predict, threads=1), [paths], repeats=3) / len(paths)
    peers = {
        OPENCV: peer_seconds(_filter2d, PEER_FILTERS),
        SCIPY: peer_seconds(_fftconvolve, 4 * PEER_FILTERS),
        NUMPY: peer_seconds(_product, len(parts)),
    }
    compare("Model.predict", ours, peers, {OPENCV: 5, SCIPY: 5, NUMPY: 3})
    pyramid = each(HogPyramid(), images, repeats=3)
    note(
        f"{len(roots)} roots and {len(parts)} parts; the pyramid takes {1e3 * pyramid:.1f} ms, "
        f"and a class {1e3 * (ours - pyramid) / CLASSES:.1f} ms"
    )
    save(model, file)
    usage = command("predict", f"model={file}", "threads=1", *map(str, paths))
    note(
        f"vocrec predict: {usage.cpu / len(paths):.2f} s an image over {len(paths)}, start-up "
        f"included; peak memory {format_bytes(usage.peak_memory)}"
    )


def _filter2d(filters: FloatArray, level: FloatArray) -> object:
    planes = cv2.split(level)
    return [
        sum(map(cv2.filter2D, planes, [-1] * len(planes), cv2.split(f), strict=True))
        for f in filters
    ]


def _fftconvolve(filters: FloatArray, level: FloatArray) -> object:
    """One call, so that the filters share the level's transform."""
    return fftconvolve(level[None], filters[:, ::-1, ::-1], axes=(1, 2)).sum(axis=3)


def _product(filters: FloatArray, level: FloatArray) -> object:
    """Only where the filters lie inside the level."""
    if np.less(level.shape, filters.shape[1:]).any():
        return None
    windows = sliding_window_view(level, filters.shape[1:]).reshape(-1, filters[0].size)
    return windows @ filters.reshape(len(filters), -1).T


def training(overrides: Sequence[str], scratch: Path) -> None:
    heading("The part model through `vocrec train` from a cold cache, wall time on all cores")
    line, values = [*overrides, "task=detection", "detector=dpm", f"workdir={scratch}"], []
    for name, own in ("with parts", []), ("roots alone", ["detector.parts=0"]):
        usage = command("train", *line, *own, f"output={scratch / 'train.json'}")
        compare(name, usage.wall, {"two hours": 7200}, {"two hours": 1})
        testing = command("evaluate", *line, *own, f"output={scratch / 'test.json'}")
        held_out, value = (
            100 * json.loads((scratch / f"{each}.json").read_bytes())["value"]
            for each in ("train", "test")
        )
        values.append(value)
        note(
            f"{format_duration(usage.wall)}, peak memory {format_bytes(usage.peak_memory)} (target "
            f"10 GB), {held_out:.2f} mAP out of fold; evaluate then takes {testing.wall:.0f} s: "
            f"{value:.2f} mAP"
        )
    note(f"parts add {values[0] - values[1]:.2f} (targets: 27 with parts, and 4 more than without)")

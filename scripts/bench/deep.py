"""`experiment=deep`: the network, what follows it, and a linear probe on the same tokens."""

import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler, normalize

from scripts.bench.timing import command, compare, heading, note
from scripts.tables.running import Job
from vocrec.arrays import FloatArray, IntArray
from vocrec.evaluation.precision import classification_ap
from vocrec.features.dinov2 import Dinov2
from vocrec.features.images import ImageLoader
from vocrec.learning.folds import stratified_folds
from vocrec.parallel import Workers, no_progress, usable_cores
from vocrec.stages.extract import Learned
from vocrec.stages.run import graphs_of
from vocrec.store.runner import Runner
from vocrec.store.store import Store
from vocrec.units import format_bytes

TARGETS = {"classification": 93, "detection": 45}
COSTS = 10.0 ** np.arange(-3, 3.1, 0.5)


def network(paths: Sequence[Path]) -> float:
    """The seconds that an image takes, by the clock."""
    import torch
    from transformers import AutoModel

    heading(f"The network on the CPU, wall time an image on {usable_cores()} cores")
    feature, workers = Dinov2(device="cpu"), Workers(usable_cores())
    model = AutoModel.from_pretrained(feature.model)

    def ours(path: Path) -> int:
        return len(feature(ImageLoader()(path, "RGB")))

    ours(paths[0])
    start = time.perf_counter()
    patches = list(workers.map(ours, paths))
    seconds = (time.perf_counter() - start) / len(paths)

    torch.set_num_threads(usable_cores())
    peers, rows = {}, round(np.mean(patches) / 32)
    for batch in (1, 8):
        pixels, start = torch.zeros(batch, 3, 14 * rows, 448).normal_(), time.perf_counter()
        with torch.inference_mode():
            for _ in range(16 // batch):
                model(pixels)
        scale = np.mean(patches) / (32 * rows)
        peers[f"transformers, batch {batch}"] = float(scale * (time.perf_counter() - start) / 16)
    compare("features=dinov2", seconds, peers)
    return seconds


def after_network(voc: Sequence[str], seconds: float, workdir: Path, scratch: Path) -> None:
    """Each task runs cold but for the tokens, which `workdir` lends."""
    settings = [*voc, "experiment=deep"]
    command("extract", *settings, f"workdir={workdir}")
    for task, target in TARGETS.items():
        heading(f"`vocrec evaluate experiment=deep task={task}`, after the network")
        (scratch / task / "extract").mkdir(parents=True)
        for tokens in workdir.glob("extract/tokens-*"):
            (scratch / task / "extract" / tokens.name).symlink_to(tokens.resolve())
        result, page = scratch / f"{task}.json", workdir / f"deep-{task}.html"
        own = f"task={task}", f"workdir={scratch / task}", f"output={result}"
        usage, summary = command("evaluate", *settings, *own), json.loads(result.read_bytes())
        whole = usage.wall + seconds * (summary["train_images"] + summary["test_images"])
        others = (
            f"{each['metric']} {100 * each['value']:.2f}" for each in summary["other_metrics"]
        )
        note(f"{100 * summary['value']:.2f} mAP (target {target}); {', '.join(others)}")
        note(
            f"{usage.wall:.0f} s, which is {usage.wall / whole:.1%} of {whole:.0f} s (target 20%); "
            f"peak memory {format_bytes(usage.peak_memory)}"
        )
        usage = command("report", str(result), f"output={page}")
        note(f"{page}: {usage.wall:.0f} s, {format_bytes(page.stat().st_size)} (target 20 MB)")


def probe(voc: Sequence[str], workdir: Path) -> None:
    """Its scaling and its C are chosen by cross-validation on train."""
    heading("A linear probe on the class token and the mean patch")
    config = Job.of([*voc, "features=dinov2", f"workdir={workdir}"]).config
    _, (graph,) = graphs_of("evaluate", config, workdir, no_progress)
    runner, node = (
        Runner(Store(workdir), config.workers, no_progress),
        Learned(ImageLoader(), Dinov2()),
    )
    tokens: Iterable[Any] = runner.values(node, graph.train.images + graph.test.images)
    rows = [np.append(t.whole, t.descriptors.mean(axis=0, dtype=np.float32)) for t in tokens]
    plain, labels = np.array(rows), graph.train.labels()
    is_train = np.arange(len(plain)) < len(labels)
    scalings = {
        "unit length": normalize(plain),
        "standardised": StandardScaler().fit(plain[is_train]).transform(plain),
    }
    folds = stratified_folds(labels, 5, 0, graph.train.kin)

    def validated(name: str, c: float) -> float:
        known, scores = scalings[name][is_train], np.zeros(labels.shape)
        for out in (folds == fold for fold in range(5)):
            scores[out] = _scores(known[~out], labels[~out], known[out], c)
        return _mean_ap(scores, labels)

    choices = [("unit length", c) for c in COSTS[COSTS >= 1]]
    choices += [("standardised", c) for c in COSTS[COSTS <= 0.1]]
    figures = list(config.workers.map(lambda each: validated(*each), choices))
    name, c = choices[int(np.argmax(figures))]
    scores = _scores(scalings[name][is_train], labels, scalings[name][~is_train], c)
    found = _mean_ap(scores, graph.test.labels())
    note(f"{found:.2f} mAP; {max(figures):.2f} by cross-validation; {name}, C = {c:.3g}")


def _scores(known: FloatArray, labels: IntArray, others: FloatArray, c: float) -> FloatArray:
    models = (
        LogisticRegression(alpha=1 / c, max_iter=500).fit(known[y != 0], y[y != 0])
        for y in labels.T
    )
    return np.column_stack([model.decision_function(others) for model in models])


def _mean_ap(scores: FloatArray, labels: IntArray) -> float:
    found = map(classification_ap, scores.T, labels.T, strict=True)
    return 100 * float(np.mean([ap.eleven_point for ap in found if ap]))

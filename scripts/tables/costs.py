"""Figure 6.3: the time for an image against the number of classes, for EMAS and the part model.

Time does not depend on how good the weights are. So each detector is trained briefly, and its
classes are repeated up to each number.
"""

import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from scripts.tables.layout import uncoded
from scripts.tables.running import Job
from scripts.widening import widened
from vocrec.cli.overrides import by_key
from vocrec.cli.plans import show_plan
from vocrec.cli.progress import progress
from vocrec.errors import require
from vocrec.model.file import load
from vocrec.model.model import Model
from vocrec.report.markup import latex_float, markdown_table, markdown_text
from vocrec.report.plots import Panel
from vocrec.report.tables import csv_table
from vocrec.stages.check import Data
from vocrec.stages.run import run

NAME, TITLE = "figure-6.3", "Figure 6.3: the cost of detection by the number of classes"
COUNTS, MOST_CLASSES, IMAGES = "1,3,10,30,100,300,1000", 3000, 6
SHARED = ["dataset=voc07", "dataset.train_per_class=8", "detector.context=false"]
EMAS = ["experiment=ch6_ilsvrc", "detector.rounds=0"]
PART_MODEL = ["task=detection", "detector=dpm", "detector.root_rounds=0", "detector.rounds=1"]
#: Seconds for an image, and for each class in it.
PUBLISHED = {
    "EMAS": (1.9, 0.056),
    "Part model": (0.375, 5.0),
    "Part model with a cascade": (0.375, 0.5),
    "MKL": (0.0, 67.0),
}
PUBLISHED_AS = "Published: from the estimates of Chen 2013, section 6.5.3"

Curves = dict[str, list[tuple[float, float, float]]]


def cost_figure(given: Sequence[str]) -> tuple[Path, dict[str, str], list[Panel]]:
    """The workdir, the text of each kind of file, and the plots."""
    counts = by_key([f"classes={COUNTS}", *given])["classes"].split(",")
    require(
        all(each.isdecimal() and 1 <= int(each) <= MOST_CLASSES for each in counts),
        f"classes lists numbers from 1 to {MOST_CLASSES:,}, as in classes=1,10,100",
    )
    given = [each for each in given if "classes" not in by_key([each])]
    for key in by_key(given):
        require(
            key not in ("experiment", "task", "detector", "detector.context"),
            f"{key} would change what {NAME} compares. Leave it out of ARGS.",
        )
    jobs = {
        "EMAS": Job.of([*SHARED, *EMAS, *given]),
        "Part model": Job.of([*SHARED, *PART_MODEL, *uncoded(given)]),
    }
    numbers, ours = sorted(set(map(int, counts))), {}
    for label, job in jobs.items():
        model, images = _trained(job)
        ours[label] = [(float(n), _seconds(widened(model, n), images), 0.0) for n in numbers]
    theirs: Curves = {
        label: [(n, first + each * n, 0) for n in numbers]
        for label, (first, each) in PUBLISHED.items()
    }
    dataset = by_key(job.overrides)["dataset"]
    how = f"Ours: file to boxes on one thread, for {len(images)} images of {dataset}"
    panels = [
        Panel(title, "Classes", "Seconds an image", curves, is_log_log=True)
        for title, curves in ((how, ours), (PUBLISHED_AS, theirs))
    ]
    return job.config.workdir, _texts(numbers, ours, theirs, how), panels


def _trained(job: Job) -> tuple[Model, list[Path]]:
    """The model, and some test images."""
    config = replace(job.config, dataset=replace(job.config.dataset, trials=1))
    show = partial(show_plan, threads=config.workers.threads, file=sys.stderr)
    examples = Data(config, config.workdir, progress).trials[0].test.examples
    with TemporaryDirectory() as scratch:
        options = replace(config.options, model=f"{scratch}/model.h5")
        run("export", replace(config, options=options), show, progress)
        return load(str(options.model)), [each.path for each in examples[:IMAGES]]


def _seconds(model: Model, images: Sequence[Path]) -> float:
    model.predict(images[0], threads=1)  # lays out the weights, which happens once
    start = time.process_time()
    model.predict(images, threads=1)
    return (time.process_time() - start) / len(images)


def _texts(numbers: Sequence[int], ours: Curves, theirs: Curves, how: str) -> dict[str, str]:
    columns = {f"{label} ours": curve for label, curve in ours.items()}
    columns |= {f"{label} published": curve for label, curve in theirs.items()}
    rows = [["classes", *columns]]
    rows += [[str(n), *(f"{c[k][1]:.3f}" for c in columns.values())] for k, n in enumerate(numbers)]
    remarks = f"Seconds an image. {how}. {PUBLISHED_AS}."
    return {
        "md": f"# {TITLE}\n\n{markdown_table(rows, 1)}\n\n{markdown_text(remarks)}\n",
        "csv": csv_table(rows),
        "tex": latex_float(rows, 1, f"{TITLE}. {remarks}"),
    }

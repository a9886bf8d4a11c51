"""Plans and progress. Both go to stderr, so that stdout has only results."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from tqdm import tqdm

from vocrec.parallel import Tick
from vocrec.report.tables import text_table
from vocrec.store.nodes import ImageNode, Storage
from vocrec.store.plan import Action, Plan, Step
from vocrec.units import format_bytes, format_duration

# tqdm's own lock is a semaphore, which a killed run would leak with a warning.
_LOCK = threading.RLock()
tqdm.set_lock(_LOCK)


@contextmanager
def progress(title: str, total: int, unit: str) -> Iterator[Tick]:
    interval = 0.1 if sys.stderr.isatty() else 10
    with tqdm(desc=title, total=total, unit=unit, mininterval=interval) as bar:

        def tick() -> None:
            with _LOCK:
                bar.update()

        yield tick


def show_plan(plan: Plan, threads: int, file: TextIO) -> None:
    rows = [_row(step, threads) for step in plan.steps if _is_artifact(step)]
    print(text_table(rows, right=(3, 4, 5)), file=file)
    if plan.goals:
        disk = format_bytes(sum(step.cost.disk for step in plan.steps))
        time = format_duration(sum(step.cost.seconds for step in plan.steps) / threads)
        print(f"estimated: {disk} of disk and {time}, with threads={threads}", file=file)


def _is_artifact(step: Step) -> bool:
    return not (isinstance(step.node, ImageNode) and step.node.storage is Storage.NEVER)


def _row(step: Step, threads: int) -> list[str]:
    part = f"{step.missing:,} of " if 0 < step.missing < step.images else ""
    time = format_duration(step.cost.seconds / threads)
    forecast = {
        Action.REUSE: ["", "", ""],
        Action.BUILD: [format_bytes(step.cost.disk), time, ""],
        Action.STREAM: ["", time, "(over cache.budget: recomputed where needed)"],
    }[step.action]
    images = f"{part}{step.images:,} images" if step.action is not Action.STREAM else ""
    return [step.action.value, step.node.stage, step.node.name, images, *forecast]

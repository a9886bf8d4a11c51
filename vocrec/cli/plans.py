"""A run's plan as a table."""

from collections import Counter
from collections.abc import Sequence
from typing import TextIO

from vocrec.model.graphs import in_order
from vocrec.report.tables import text_table
from vocrec.store.nodes import is_artifact
from vocrec.store.plan import Action, Plan, Step
from vocrec.units import format_bytes, format_duration


def show_plan(plan: Plan, threads: int, file: TextIO) -> None:
    steps = [step for step in plan.steps if is_artifact(step.node)]
    fused = [key for key in ("feature", "coding") if len(_methods(plan.steps, key)) > 1]
    rows = [_row(step, threads, fused) for step in steps]
    repeats = Counter(map(tuple, rows))  # such as one for each class
    rows = [[*row, f"× {number}" * (number > 1)] for row, number in repeats.items()]
    print(text_table(rows, right=(3, 4, 5)), file=file)
    if plan.goals:
        disk = format_bytes(sum(step.cost.disk for step in plan.steps))
        time = format_duration(sum(step.cost.seconds for step in plan.steps) / threads)
        print(f"estimated: {disk} of disk and {time}, with threads={threads}", file=file)


def _methods(steps: Sequence[Step], key: str) -> list[str]:
    """The names of those that the steps and their inputs have under `key`."""
    nodes = (node for step in steps for node in in_order(step.node) if hasattr(node, key))
    return list(dict.fromkeys(type(getattr(node, key)).__name__ for node in nodes))


def _row(step: Step, threads: int, fused: Sequence[str]) -> list[str]:
    part = f"{step.missing:,} of " if 0 < step.missing < step.images else ""
    is_streamed, is_built = step.action is Action.STREAM, step.action is Action.BUILD
    remarks = [names[0] for key in fused if len(names := _methods([step], key)) == 1]
    remarks += ["(over cache.budget: recomputed where needed)"] * is_streamed
    return [
        *(step.action.value, step.node.stage, step.node.name),
        "" if is_streamed else f"{part}{step.images:,} images",
        format_bytes(step.cost.disk) if is_built else "",
        format_duration(step.cost.seconds / threads) if is_built or is_streamed else "",
        " ".join(remarks),
    ]

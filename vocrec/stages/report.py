"""report: goes through recorded evaluations again, from their artifacts, and tells of them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

from vocrec.datasets.pictures import Picture
from vocrec.parallel import Progress, one_blas_thread
from vocrec.report.account import Account, Figures, Spent
from vocrec.report.comparison import Comparison, comparisons
from vocrec.report.gallery import Budget
from vocrec.report.record import Record
from vocrec.report.tables import percent
from vocrec.stages.config import Config
from vocrec.stages.galleries import galleries_of
from vocrec.stages.graph import Graph
from vocrec.stages.run import graphs_of, run_graphs
from vocrec.store.artifact import Artifact
from vocrec.store.nodes import SetNode, is_artifact
from vocrec.store.plan import Plan


@dataclass(frozen=True)
class Reporter:
    configure: Callable[[Record], Config]
    show_plan: Callable[[Plan], None]  # of a run that has lost some of its artifacts
    progress: Progress

    def __call__(self, records: Sequence[Record]) -> list[Comparison]:
        graphs = dict(map(self._replayed, records))
        found = comparisons(list(graphs))
        shown = [account for each in found for account in each.shown]
        budget = Budget.of(sum(len(account.figures.per_class) for account in shown))
        for account in shown:
            with _as_it_ran(account.record):
                account.galleries = galleries_of(account, graphs[account], budget, self.progress)
        return found

    def _replayed(self, record: Record) -> tuple[Account, Graph]:
        plans: list[Plan] = []

        def keep(plan: Plan) -> None:
            plans.append(plan)
            if plan.goals:
                self.show_plan(plan)

        with _as_it_ran(record):
            config = self.configure(record)
            data, graphs = graphs_of("evaluate", config, config.workdir, self.progress)
            summary = run_graphs("evaluate", data, graphs, keep, self.progress)
            spent = _spent(plans)
        if (then := percent(record.value)) != percent(summary.metrics[0].value):
            summary = summary.noting([f"this run gave {then} at first. Its inputs have changed."])
        return Account(record, summary, Figures.of(summary, config.workers), spent), graphs[0]


@contextmanager
def _as_it_ran(record: Record) -> Iterator[None]:
    """If its folder has been moved, this one stands for it."""
    with chdir(record.directory if Path(record.directory).is_dir() else "."), one_blas_thread():
        yield


def _spent(plans: Sequence[Plan]) -> list[Spent]:
    """An artifact that also holds other images counts by the share that this run has."""
    used: dict[Path, tuple[Artifact, set[Picture] | None]] = {}
    for plan in plans:
        for node in filter(is_artifact, (step.node for step in plan.steps)):
            artifact, own = plan.store[node], None if isinstance(node, SetNode) else set[Picture]()
            if (images := used.setdefault(artifact.folder, (artifact, own))[1]) is not None:
                images |= plan.wanted(node)
    seconds, disk = defaultdict[str, float](float), defaultdict[str, float](float)
    for artifact, images in used.values():
        artifact.refresh()
        items = min(len(images) if images else 1, len(artifact.index))
        seconds[artifact.description["stage"]] += items * artifact.seconds_an_item()
        disk[artifact.description["stage"]] += items and items * artifact.size() / len(
            artifact.index
        )
    return [Spent(stage, seconds[stage], disk[stage]) for stage in seconds if disk[stage]]

"""Figure 5.7: some classes' precision and recall, without context and after each round."""

from collections.abc import Iterator, Mapping

from scripts.tables.layout import Cell, Layout
from scripts.tables.running import Job
from vocrec.context.system import NO_CONTEXT, Recognised
from vocrec.datasets.examples import Split
from vocrec.evaluation.detection import ranked_boxes
from vocrec.evaluation.precision import Ranked, precisions, ranked_images
from vocrec.parallel import no_progress
from vocrec.report.plots import Panel
from vocrec.stages.context_outcomes import as_annotated
from vocrec.stages.run import graphs_of
from vocrec.store.runner import Runner
from vocrec.store.store import Store


def curve_panels(layout: Layout, jobs: Mapping[Cell, Job]) -> list[list[Panel]]:
    """A row for each task. Another data set's first classes stand for any that it lacks."""
    rows: dict[str, dict[str, Panel]] = {}
    for cell, job in jobs.items():
        if job.error:
            continue
        config = job.config
        _, (graph, *_) = graphs_of("evaluate", config, config.workdir, no_progress)
        said = Runner(Store(config.workdir), config.workers, no_progress).value(graph.outcome)
        shown = [name for name in graph.classes if name in graph.test.shown]
        shown.sort(key=lambda name: name not in layout.curves)
        for name in shown[: len(layout.curves)]:
            empty = Panel(f"{cell.group}: {name}", "Recall", "Precision", {}, is_marked=False)
            panel = rows.setdefault(cell.group, {}).setdefault(name, empty)
            outcomes = _rankings(
                said, graph.classes.index(name), name, graph.test, config.options.task
            )
            labels = "Without context", f"Round {cell.column}"
            for label, ranked in zip(labels, outcomes, strict=True):
                heights, positives = (
                    precisions(ranked.hits)[ranked.hits].tolist(),
                    len(ranked.sought),
                )
                panel.curves[label] = [(n / positives, p, 0) for n, p in enumerate(heights, 1)]
    return [list(row.values()) for row in rows.values()]


def _rankings(
    said: Recognised, column: int, name: str, split: Split, task: str
) -> Iterator[Ranked]:
    """Without context and with it."""
    if task == "classification":
        for scores in (said.plain, said.predicted.scores):
            yield ranked_images(scores[:, column], split.labels([name])[:, 0])
        return
    found, objects = as_annotated(said.found, split), split.objects()[name]
    own = found[(found.classes == column) & ~split.unboxed([name])[found.images, 0]]
    for ranking in (NO_CONTEXT, 0):
        yield ranked_boxes(own.ranked_by(ranking), objects)

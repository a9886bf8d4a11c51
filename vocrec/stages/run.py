"""Runs a subcommand: plans its graph, builds what is missing and sums up the outcome."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from vocrec.arrays import FloatArray
from vocrec.evaluation.result import ap_metrics
from vocrec.report.summary import Summary
from vocrec.stages.config import Config
from vocrec.stages.evaluate import TASKS, judge_scores, save_scores
from vocrec.stages.graph import Graph
from vocrec.store.keys import digest
from vocrec.store.plan import Plan
from vocrec.store.runner import Progress, Runner
from vocrec.store.store import Store


def run(
    command: str, config: Config, show_plan: Callable[[Plan], None], progress: Progress
) -> Summary | None:
    """Returns None for a dry run, which leaves the workdir untouched."""
    options, workdir = config.options, Path(config.options.workdir).expanduser()
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))  # BLAS rounds differently on more threads
        scratch = Path(stack.enter_context(TemporaryDirectory())) if options.dry_run else workdir
        graph = Graph(config, config.dataset.open(scratch))
        if options.results:
            return _judge_files(Path(options.results).expanduser(), graph)

        store, targets = Store(workdir), graph.targets(command)
        plan = Plan(store, targets, config.budget, config.workers.threads)
        show_plan(plan)
        plan.check_resources()
        if options.dry_run:
            return None
        runner = Runner(store, config.workers, progress)
        runner.execute(plan)
        summary = _SUMMARIES[command](graph, runner) if command in _SUMMARIES else Summary()
        return summary.adding(artifact=str(store[targets[-1].node].folder))


def _judge_files(folder: Path, graph: Graph) -> Summary:
    source, task = graph.config.dataset, graph.config.options.task
    split = graph.dataset.split(source.test)
    per_class, notes = TASKS[task](folder, graph.dataset, split)
    details = {"task": task, "test": split.name, "results": str(folder), "notes": notes}
    return Summary(f"{task} results on {split.name}", ap_metrics(per_class, source.ap), details)


def _training(graph: Graph, runner: Runner) -> Summary:
    """The cross-validated AP lets settings be compared without touching the test split."""
    fitted, config = runner.value(graph.classifier), graph.config
    details = {"task": config.options.task, "train": graph.train.name, "c": fitted.c}
    if not len(fitted.held_out):
        return Summary(details=details)
    scores = _trained_classes(graph, fitted.held_out)
    per_class = judge_scores(scores, graph.dataset.classes, graph.train_labels)
    title = f"{config.svm.folds}-fold cross-validation on {graph.train.name}, C = {fitted.c:g}"
    return Summary(title, ap_metrics(per_class, config.dataset.ap), details)


def _evaluation(graph: Graph, runner: Runner) -> Summary:
    config, train, test = graph.config, graph.train, graph.test
    scores = _trained_classes(graph, runner.value(graph.scores))
    key = digest([runner.store[graph.scores].description, test.name, test.ids, list(scores)])
    folder = runner.store.workdir / "results" / key
    save_scores(folder, test, scores)
    per_class = judge_scores(scores, graph.dataset.classes, graph.test_labels)
    c = runner.value(graph.classifier).c
    return Summary(
        f"{config.options.task}, {train.name} -> {test.name}, C = {c:g}",
        ap_metrics(per_class, config.dataset.ap),
        {
            "task": config.options.task,
            "train": train.name,
            "test": test.name,
            "c": c,
            "results": str(folder),
        },
    )


def _trained_classes(graph: Graph, scores: FloatArray) -> dict[str, FloatArray]:
    """Columns by class, without the classes that had no positive example to learn from."""
    columns = zip(graph.dataset.classes, scores.T, graph.train_labels.T, strict=True)
    return {name: column for name, column, labels in columns if (labels > 0).any()}


_SUMMARIES = {"train": _training, "evaluate": _evaluation}

"""Runs a subcommand: checks its data, plans its graph, builds what is missing and sums up."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from vocrec.errors import InputError
from vocrec.files import write_text
from vocrec.model.graphs import in_order
from vocrec.model.refusal import blaming
from vocrec.parallel import Progress, one_blas_thread
from vocrec.report.confusion import confusion_csv
from vocrec.report.summary import Summary
from vocrec.stages.check import Data
from vocrec.stages.config import Config
from vocrec.stages.context_outcomes import TASKS_IN_CONTEXT
from vocrec.stages.graph import Graph
from vocrec.stages.outcomes import Outcomes
from vocrec.stages.region_outcomes import TASKS_OF_REGIONS
from vocrec.stages.tasks import TASKS
from vocrec.store.executor import Crew
from vocrec.store.keys import digest
from vocrec.store.nodes import is_artifact
from vocrec.store.plan import Plan
from vocrec.store.repair import repairing
from vocrec.store.runner import Runner
from vocrec.store.store import Store


def run(
    command: str, config: Config, show_plan: Callable[[Plan], None], progress: Progress
) -> Summary:
    """A dry run leaves the workdir untouched."""
    options = config.options
    if command == "download":
        from vocrec.stages.download import download  # the network's libraries are slow to import

        return download(config.dataset, options.dry_run, progress)
    with ExitStack() as stack:
        stack.enter_context(one_blas_thread())
        scratch = stack.enter_context(TemporaryDirectory()) if options.dry_run else config.workdir
        if command == "check":
            return Data(config, Path(scratch), progress).report()
        data, graphs = graphs_of(command, config, Path(scratch), progress)
        return run_graphs(command, data, graphs, show_plan, progress)


def run_graphs(
    command: str,
    data: Data,
    graphs: Sequence[Graph],
    show_plan: Callable[[Plan], None],
    progress: Progress,
) -> Summary:
    config = graphs[0].config
    if config.options.results:
        return data.remarked(_outcomes(config).of_files(graphs[0]))
    with (
        config.executor.crew(config.workdir, config.workers.threads) as crew,
        blaming(config.model.path if config.model else None, passing=InputError),
    ):
        attempt = partial(_run_trial, command, show_plan, progress, crew)
        trials = [repairing(partial(attempt, graph)) for graph in graphs]
    notes = [f"rebuilt damaged shards of {folder}" for _, own in trials for folder in own]
    summary = Summary.across([each for each, _ in trials]).noting(notes)
    return data.remarked(_with_confusion_file(summary, config.workdir))


def graphs_of(
    command: str, config: Config, workdir: Path, progress: Progress
) -> tuple[Data, list[Graph]]:
    """One for each trial, once the splits that the command reads have been checked."""
    data = Data(config, workdir, progress)
    graphs = [_outcomes(config).graph_type(config, trial) for trial in data.trials]
    for graph in graphs:
        graph.splits(command)
    data.guard()
    return data, graphs


def _outcomes(config: Config) -> type[Outcomes]:
    tasks = TASKS_IN_CONTEXT if config.has_context else TASKS
    return (TASKS_OF_REGIONS if config.has_regions else tasks)[config.options.task]


def _run_trial(
    command: str, show_plan: Callable[[Plan], None], progress: Progress, crew: Crew, graph: Graph
) -> Summary:
    config = graph.config
    store, targets = Store(config.workdir), graph.targets(command)
    remarks = graph.remarks(command)
    plan = Plan(store, targets, config.budget, config.workers.threads)
    show_plan(plan)
    plan.check_resources()
    if config.options.dry_run:
        return Summary()
    runner = Runner(store, config.workers, progress, crew)
    runner.execute(plan)
    summary = _outcomes(config)(graph, runner).of(command)
    stored = next(node for node in reversed(in_order(targets[-1].node)) if is_artifact(node))
    return summary.noting(remarks).adding(artifact=str(store[stored].folder))


def _with_confusion_file(summary: Summary, workdir: Path) -> Summary:
    if not summary.confusion:
        return summary
    text = confusion_csv(summary.confusion)
    path = workdir / "results" / f"confusion-{digest(text)}.csv"
    write_text(path, text)
    return summary.adding(confusion_file=str(path))

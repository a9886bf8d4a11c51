"""Fills a run's galleries from its test images and its artifacts."""

from contextlib import suppress

from vocrec.datasets.examples import Split
from vocrec.datasets.pictures import ImageFile
from vocrec.features.images import BadImageError
from vocrec.model.graphs import in_order
from vocrec.parallel import Progress
from vocrec.report.account import Account
from vocrec.report.evidence import Case
from vocrec.report.gallery import Budget, Galleries, Tile
from vocrec.stages.extract import Learned
from vocrec.stages.graph import Graph
from vocrec.stages.illustrate import illustration_of
from vocrec.store.nodes import Lookup
from vocrec.store.plan import Goal, Plan
from vocrec.store.runner import Runner
from vocrec.store.store import Store


def galleries_of(account: Account, graph: Graph, budget: Budget, progress: Progress) -> Galleries:
    config, evidence, split = graph.config, account.evidence, account.evidence.split
    cases = {
        name: evidence.cases(name, ranked, budget.per_gallery)._asdict()
        for name in account.figures.per_class
        if (ranked := evidence.ranked(name))
    }
    wanted = [(name, case) for name in cases for own in cases[name].values() for case in own]
    if config.options.results:
        legend, tiles = "", config.workers.map(lambda each: _plain(*each, split, budget), wanted)
    else:
        method = illustration_of(graph.outcome, account.task)
        images = tuple(split.images[case.image] for _, case in wanted)

        def illustrated(place: int, get: Lookup) -> Tile:
            (name, case), image = wanted[place], images[place]
            shown = method.draw(image, graph.classes.index(name), get)
            return budget.tile(name, case, split.examples[case.image], image, shown)

        runner = Runner(Store(config.workdir), config.workers, progress)
        networks = [node for node in in_order(graph.outcome) if isinstance(node, Learned)]
        goals = [Goal(node, images) for node in networks if method.legend]  # if they were pruned
        runner.execute(Plan(runner.store, goals, config.budget, config.workers.threads))
        legend, tiles = method.legend, runner.each(illustrated, images)
    by_class: dict[str, dict[str, list[Tile]]] = {name: {} for name in cases}
    with progress("galleries", len(cases), "class") as tick:
        for name, galleries in by_class.items():
            galleries |= {kind: [next(tiles) for _ in own] for kind, own in cases[name].items()}
            tick()
    return Galleries(by_class, legend)


def _plain(name: str, case: Case, split: Split, budget: Budget) -> Tile:
    """For result files, which are scored even if their images are not here."""
    example = split.examples[case.image]
    with suppress(BadImageError):
        return budget.tile(name, case, example, ImageFile.of(example.path, example.size), None)
    return Tile(example.id, case)

"""Runs whose figures can be set side by side, and their tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched

from vocrec.evaluation.bootstrap import Estimate
from vocrec.report.account import Account
from vocrec.report.markup import latex_float
from vocrec.report.papers import Published, published_for
from vocrec.report.tables import csv_table

#: Curves and galleries are for at most so many of the best runs, with so many classes in all.
MOST_SHOWN, SHOWN_CLASSES = 4, 1000
#: Of one float, which must fit a page.
LATEX_ROWS = 50


@dataclass(frozen=True)
class Row:
    name: str
    ours: list[Estimate | None]
    published: list[str]


@dataclass(frozen=True)
class Comparison:
    """They have the same task, metric, data set, test split and classes."""

    runs: list[Account]

    @property
    def classes(self) -> list[str]:
        return list(self.runs[0].figures.per_class)

    @property
    def title(self) -> str:
        first = self.runs[0]
        return f"{first.task.capitalize()} on {first.record.dataset}, {first.evidence.split.name}"

    @property
    def notes(self) -> list[str]:
        splits = (run.evidence.split for run in self.runs)
        if len({frozenset(split.ids) for split in splits}) == 1:
            return []
        return ["these runs have different test images, and are paired only on those of one name"]

    @cached_property
    def shown(self) -> list[Account]:
        most = min(max(SHOWN_CLASSES // len(self.classes), 1), MOST_SHOWN)
        best = sorted(self.runs, key=lambda run: -run.mean.value)[:most]
        return [run for run in self.runs if run in best]

    @cached_property
    def published(self) -> list[Published]:
        return published_for(self.runs[0].record.dataset, self.runs[0].task)

    def class_rows(self) -> Iterator[Row]:
        for name in self.classes:
            ours: list[Estimate | None] = [run.figures.per_class[name] for run in self.runs]
            yield Row(name, ours, [each.per_class.get(name, "") for each in self.published])

    def mean_rows(self) -> Iterator[Row]:
        """The headline metric's, and then the others'."""
        names = dict.fromkeys(name for run in self.runs for name in run.figures.means)
        for place, name in enumerate(names):
            theirs = ["" if place else each.mean for each in self.published]
            yield Row(f"mean: {name}", [run.figures.means.get(name) for run in self.runs], theirs)

    def csv(self) -> str:
        ends = ("", ", low", ", high")
        header = ["class", *(run.label + end for run in self.runs for end in ends)]
        rows = [[*header, *(f"{each.method} ({each.source})" for each in self.published)]]
        for row in (*self.class_rows(), *self.mean_rows()):
            rows.append(
                [row.name, *(t for each in row.ours for t in digits(each, 2)), *row.published]
            )
        return csv_table(rows)

    def latex(self) -> str:
        def cell(estimate: Estimate | None) -> str:
            value, low, high = digits(estimate)
            return f"{value} ({low} to {high})" if low else value

        rows = [["class", *(run.label for run in self.runs), *(p.method for p in self.published)]]
        for row in (*self.class_rows(), *self.mean_rows()):
            rows.append([row.name, *map(cell, row.ours), *row.published])
        sources = "".join(f" {each.method}: {each.source}." for each in self.published)
        caption = f"{self.title}, in percent, with 95% intervals.{sources}"
        header, *body = rows
        pages = batched(body, LATEX_ROWS, strict=False)
        return "\n".join(latex_float([header, *each], 1, caption) for each in pages)

    def cases_csv(self) -> str:
        """What the galleries show."""
        rows = [["run", "class", "gallery", "image", "score", "remark"]]
        for run in self.shown:
            for name, kind, tile in run.galleries or ():
                score = "" if tile.case.score is None else f"{tile.case.score:.4f}"
                rows.append([run.label, name, kind, tile.name, score, tile.case.remark])
        return csv_table(rows)


def digits(estimate: Estimate | None, decimals: int = 1) -> list[str]:
    """In percent: the value and the ends of its interval, as far as there are any."""
    values = [estimate.value, *(estimate.interval or ())] if estimate else []
    return [*(f"{100 * each:z.{decimals}f}" for each in values), "", "", ""][:3]


def comparisons(runs: Sequence[Account]) -> list[Comparison]:
    """Also labels each run, by its number and the settings that set it apart."""
    groups = defaultdict(list)
    for run in runs:
        split, classes = run.evidence.split.name, frozenset(run.figures.per_class)
        groups[run.task, run.metric, run.record.dataset, split, classes].append(run)
    for number, run in enumerate(runs, 1):
        peers = next(group for group in groups.values() if run in group)
        shared = set.intersection(*(set(each.record.arguments) for each in peers))
        own = " ".join(each for each in run.record.arguments if each not in shared)
        run.label = f"Run {number}: {own}" if own else f"Run {number}"
    return [Comparison(group) for group in groups.values()]

"""A table as Markdown, LaTeX and CSV."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from scripts.tables.figures import MEASURES, Figure, protocol
from scripts.tables.layout import Cell, Layout
from vocrec.report.markup import latex_float, markdown_table, markdown_text
from vocrec.report.tables import csv_table


def markdown(layout: Layout, figures: Sequence[Figure], given: Sequence[str]) -> str:
    parts = [f"# {markdown_text(layout.title)}"]
    for heading, rows, labels in _sections(layout, figures):
        parts += [markdown_text(heading), markdown_table(rows, labels)]
    remarks = (f"- {markdown_text(line)}" for line in _remarks(layout, figures, given))
    return "\n\n".join([*parts, "\n".join(remarks)]) + "\n"


def latex(layout: Layout, figures: Sequence[Figure], given: Sequence[str]) -> str:
    """One float for each measure. It needs no package."""
    remarks = " ".join(_remarks(layout, figures, given))
    floats = (
        latex_float(rows, labels, f"{layout.title}. {heading}. {remarks}")
        for heading, rows, labels in _sections(layout, figures)
    )
    return "\n".join(floats)


def csv(layout: Layout, figures: Sequence[Figure]) -> str:
    """A line for each figure."""
    rows = [
        [
            *("measure", *Cell._fields, "ours", "deviation", "published"),
            *("our_protocol", "published_protocol", "command"),
        ]
    ]
    for figure in figures:
        ours = [
            "" if value is None else f"{value:.3f}" for value in (figure.ours, figure.deviation)
        ]
        how, command = (protocol(figure.job), figure.job.command) if figure.job else ("", "")
        source = layout.published if figure.published else ""
        rows.append([figure.measure, *figure.cell, *ours, figure.published, how, source, command])
    return csv_table(rows)


def _sections(
    layout: Layout, figures: Sequence[Figure]
) -> Iterator[tuple[str, list[list[str]], int]]:
    """For each measure: a heading, the rows, and how many of their cells are labels."""
    for measure in layout.measures:
        shown = {each.cell: each for each in figures if each.measure == measure}
        columns = list(dict.fromkeys(cell.column for cell in shown))
        sides = ["ours", "published"][: 1 + any(each.published for each in shown.values())]
        groups = list(dict.fromkeys(cell.group for cell in shown))
        lines = sorted(
            dict.fromkeys(cell[:2] for cell in shown),
            key=lambda line: (groups.index(line[0]), line[1] in layout.means),
        )
        used = [i for i in (0, 1) if any(line[i] for line in lines)]
        rows = [[*("" for _ in used), *(f"{each} {side}" for each in columns for side in sides)]]
        for line in lines:
            pairs = (_pair(shown.get(Cell(*line, column))) for column in columns)
            rows.append(
                [*(line[i] for i in used), *(t for each in pairs for t in each[: len(sides)])]
            )
        yield MEASURES[measure], rows, len(used)


def _pair(figure: Figure | None) -> tuple[str, str]:
    if figure is None or figure.job is None:
        return "", figure.published if figure else ""
    if figure.ours is None:
        return "failed" if figure.job.error else "n/a", figure.published
    spread = "" if figure.deviation is None else f" ± {figure.deviation:.1f}"
    digits = ".2g" if figure.measure == "size" and figure.ours < 1 else ".1f"
    return f"{figure.ours:{digits}}{spread}", figure.published


def _remarks(layout: Layout, figures: Sequence[Figure], given: Sequence[str]) -> list[str]:
    protocols = {
        each.cell: protocol(each.job) for each in figures if each.job and each.measure == "time"
    }
    lines = [
        f"Ours{f' ({scope})' if scope else ''}: {text.rstrip('.')}."
        for scope, text in _scopes(protocols).items()
    ]
    if given:
        lines.append(f"Overrides: {' '.join(given)}.")
    return [*lines, f"Published: {layout.published}", *layout.notes]


def _scopes(protocols: Mapping[Cell, str]) -> dict[str, str]:
    """The protocols, by the fewest of the cells' labels that tell them apart."""
    for axes in (axes for size in range(4) for axes in combinations(range(3), size)):
        scope = {cell: ", ".join(cell[i] for i in axes if cell[i]) for cell in protocols}
        scopes = {scope[cell]: text for cell, text in protocols.items()}
        if all(scopes[scope[cell]] == text for cell, text in protocols.items()):
            break
    return scopes

"""Text and tables for Markdown and LaTeX, in which any text stays text."""

import re
from collections.abc import Sequence

from vocrec.report.tables import Row, padded_cells, printable

_LATEX = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "#$%&_{}"},
        **{mark: f"{{{mark}}}" for mark in "[]*"},  # after \\, these would be its arguments
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "→": r"$\to$",
        "±": r"$\pm$",
        "−": "$-$",
        "χ": r"$\chi$",
        "²": "$^2$",
    }
)


def markdown_text(text: str) -> str:
    """An underscore within a word has no meaning, and is left as it is."""
    return re.sub(r"[][\\`*<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def markdown_table(rows: Sequence[Row], labels: int) -> str:
    """The first row is the header. The columns after the first `labels` are aligned right."""
    numbers = range(labels, len(rows[0]))
    header, *body = padded_cells([list(map(markdown_text, row)) for row in rows], numbers)
    rule = ["-" * max(1, len(cell) - 1) + "-:"[i in numbers] for i, cell in enumerate(header)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))


def latex_text(text: str) -> str:
    return printable(text).translate(_LATEX)


def latex_table(rows: Sequence[Row], labels: int) -> str:
    """Likewise. The last word of each heading goes on a line of its own, to keep columns narrow."""
    header, *body = rows
    upper, _, lower = zip(*(cell.rpartition(" ") for cell in header), strict=True)
    first, second, *rest = (
        " & ".join(map(latex_text, row)) + r" \\" for row in (upper, lower, *body)
    )
    alignment = "l" * labels + "r" * (len(header) - labels)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", first, second, r"\hline", *rest]
    return "\n".join([*lines, r"\hline", r"\end{tabular}"])


def latex_float(rows: Sequence[Row], labels: int, caption: str) -> str:
    return (
        "\\begin{table}\n\\centering\\scriptsize\n"
        f"{latex_table(rows, labels)}\n\\caption{{{latex_text(caption)}}}\n"
        "\\end{table}\n"
    )

"""Tables for the terminal and for spreadsheets."""

import csv
import io
import re
from collections.abc import Collection, Sequence

Row = Sequence[str]


def text_table(rows: Sequence[Row], right: Collection[int] = ()) -> str:
    """Aligned columns. Those whose index is in `right` are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(
            cell.rjust(width) if i in right else cell.ljust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def csv_table(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not re.fullmatch(r"-\d+(\.\d+)?(e-?\d+)?", cell) else cell


def percent(value: float | None) -> str:
    return "n/a" if value is None else f"{100 * value:.2f}"

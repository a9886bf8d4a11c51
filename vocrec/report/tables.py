"""Tables for the terminal and for spreadsheets."""

import csv
import io
import re
from collections.abc import Collection, Sequence

Row = Sequence[str]

#: What a terminal would obey or could not print, should a file's name have it.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda mark: ascii(mark[0])[1:-1], text)


def text_table(rows: Sequence[Row], right: Collection[int] = ()) -> str:
    """Aligned columns. Those whose index is in `right` are aligned to the right."""
    cells = padded_cells([list(map(printable, row)) for row in rows], right)
    return "\n".join("  ".join(row).rstrip() for row in cells)


def padded_cells(rows: Sequence[Row], right: Collection[int]) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        [
            cell.rjust(width) if i in right else cell.ljust(width)
            for i, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        for row in rows
    ]


def csv_table(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula and not re.fullmatch(r"-\d+(\.\d+)?(e-?\d+)?", cell) else cell


def percent(value: float | None, deviation: float | None = None) -> str:
    spread = "" if deviation is None else f" ± {100 * deviation:.2f}"
    return "n/a" if value is None else f"{100 * value:.2f}{spread}"

"""The confusion matrix, for the terminal and for a spreadsheet."""

import numpy as np

from vocrec.evaluation.accuracy import Confusion
from vocrec.report.tables import csv_table, text_table

#: A matrix with more classes would not fit a terminal.
MOST_PRINTED = 20
WORST_PRINTED = 5


def confusion_text(confusion: Confusion) -> str:
    classes, counts = confusion.classes, confusion.counts
    if len(classes) <= MOST_PRINTED:
        numbers = [str(number) for number in range(1, len(classes) + 1)]
        rows = [["", "true class, taken for:", *numbers]]
        rows += [
            [n, name, *map(str, row)] for n, name, row in zip(numbers, classes, counts, strict=True)
        ]
        return text_table(rows, right=[0, *range(2, len(classes) + 2)])
    rows = most_confused(confusion, WORST_PRINTED)
    return text_table([["most confused", "taken for", "images"], *rows], right=[2])


def most_confused(confusion: Confusion, most: int) -> list[list[str]]:
    """Rows of a true class, what it was taken for, and how often."""
    classes = confusion.classes
    errors = confusion.counts * ~np.eye(len(classes), dtype=bool)
    worst = np.argsort(-errors, axis=None, kind="stable")[:most]
    pairs = zip(*np.unravel_index(worst, errors.shape), strict=True)
    return [[classes[i], classes[j], str(errors[i, j])] for i, j in pairs if errors[i, j]]


def confusion_csv(confusion: Confusion) -> str:
    rows = zip(confusion.classes, confusion.counts.tolist(), strict=True)
    header = ["true class, taken for:", *confusion.classes]
    return csv_table([header, *([name, *map(str, row)] for name, row in rows)])

"""The figures that the papers publish, with the digits that were printed."""

import csv
from dataclasses import dataclass
from pathlib import Path

import yaml

FOLDER = Path(__file__).with_name("published")


@dataclass(frozen=True)
class Published:
    method: str
    source: str
    per_class: dict[str, str]  # in percent
    mean: str


def table_figures(name: str) -> dict[tuple[str, str, str, str], str]:
    """By measure, group, row and column. There are none for a table that we lack the values of."""
    if not (path := FOLDER / f"{name}.csv").exists():
        return {}
    (_, _, _, *columns), *lines = csv.reader(path.read_text("utf-8").splitlines())
    return {
        (measure, group, row, column): value
        for measure, group, row, *values in lines
        for column, value in zip(columns, values, strict=True)
        if value
    }


def published_for(dataset: str, task: str) -> list[Published]:
    """`dataset` is an option of that group."""
    entries = yaml.safe_load((FOLDER / "index.yaml").read_bytes()).get(dataset, {}).get(task, [])
    found = []
    for entry in entries:
        table, lines = entry["table"], ("score", entry.get("group", ""))
        paper = "Bilen et al. 2014" if table.startswith("regions") else "Chen 2013"
        source = f"{paper}, Table {table.rpartition('-')[2]}, {entry['protocol']}"
        figures = {key[2:]: text for key, text in table_figures(table).items() if key[:2] == lines}
        for column in entry["columns"]:
            rows = {row: text for (row, own), text in figures.items() if own == column}
            mean = rows[entry.get("row", "mean")]
            found.append(Published(entry.get("row") or column, source, rows, mean))
    return found

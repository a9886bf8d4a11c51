"""The one table that ends a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vocrec.report.summary import mean_detail
from vocrec.report.tables import csv_table, percent, text_table


@dataclass(frozen=True)
class Job:
    overrides: dict[str, str]
    summary: dict[str, Any]  # as from Summary.as_json; empty if there is none
    error: str | None = None
    output: str | None = None  # where the job was told to write its summary


def sweep_text(jobs: Sequence[Job]) -> str:
    keys, metrics = _swept(jobs), _metrics(jobs)
    timed = ["ms_an_image"] * any(map(_seconds, jobs))
    rows = [["job", *keys, *metrics, *timed, "status"]]
    for number, job in enumerate(jobs):
        values = _values(job)
        means = [percent(*values[name]) if name in values else "" for name in metrics]
        means += [f"{1e3 * seconds:.1f}" if (seconds := _seconds(job)) else "" for _ in timed]
        status = f"failed: {job.error.splitlines()[0]}" if job.error else "ok"
        rows.append([str(number), *(job.overrides.get(key, "") for key in keys), *means, status])
    return text_table(rows, right=range(1 + len(keys), len(rows[0]) - 1))


def sweep_csv(jobs: Sequence[Job]) -> str:
    """Values are from 0 to 1. The deviation and the classes are for each job's headline metric."""
    keys, metrics = _swept(jobs), _metrics(jobs)
    classes = list({name: 0 for job in jobs for name in job.summary.get("per_class", {})})
    timed = ["seconds_per_image"] * any(map(_seconds, jobs))
    rows = [["job", *keys, *metrics, "deviation", "c", *timed, "status", "error", *classes]]
    for number, job in enumerate(jobs):
        cells = [
            number,
            *map(job.overrides.get, keys),
            *(_values(job).get(name, [None])[0] for name in metrics),
            job.summary.get("deviation"),
            job.summary.get("c"),
            *(_seconds(job) or None for _ in timed),
            "failed" if job.error else "ok",
            job.error,
            *map(job.summary.get("per_class", {}).get, classes),
        ]
        rows.append(["" if cell is None else str(cell) for cell in cells])
    return csv_table(rows)


def _seconds(job: Job) -> float:
    return mean_detail(job.summary, "seconds_per_image")


def _swept(jobs: Sequence[Job]) -> list[str]:
    """The keys on which jobs differ."""
    keys = dict.fromkeys(key for job in jobs for key in job.overrides)
    return [key for key in keys if len({job.overrides.get(key) for job in jobs}) > 1]


def _metrics(jobs: Sequence[Job]) -> list[str]:
    return list(dict.fromkeys(name for job in jobs for name in _values(job)))


def _values(job: Job) -> dict[str, tuple[float, float | None]]:
    """Each metric's value, and its deviation over trials."""
    entries = [job.summary, *job.summary.get("other_metrics", [])]
    return {e["metric"]: (e["value"], e.get("deviation")) for e in entries if "metric" in e}

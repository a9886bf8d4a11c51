"""`report`: one HTML file for some evaluations. Given settings, it first runs them."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from vocrec.cli.overrides import by_key
from vocrec.cli.plans import show_plan
from vocrec.cli.progress import progress
from vocrec.cli.recording import replay_config
from vocrec.cli.request import is_quoted, take_paths
from vocrec.errors import require, some
from vocrec.files import to_json
from vocrec.parallel import usable_cores
from vocrec.report import FORMAT
from vocrec.report.comparison import Comparison, digits
from vocrec.report.output import check_output, write_output
from vocrec.report.page import page, verdict
from vocrec.report.record import Record, latest, read_records
from vocrec.report.tables import printable, text_table
from vocrec.stages.report import Reporter
from vocrec.stages.sections import settings
from vocrec.store.keys import digest

MOST_RUNS = 200
OWN_KEYS = ("output", "workdir", "threads")


@dataclass(frozen=True)
class Request:
    output: str | None = None
    workdir: str | None = None
    threads: int | None = None


def report(arguments: list[str], evaluate: Callable[[list[str]], None]) -> None:
    others, sources = take_paths("runs", arguments)
    given = {k: v[1:-1] if is_quoted(v) else v for k, v in by_key(others).items()}
    request = settings(Request, "", {key: given[key] for key in OWN_KEYS if key in given})
    check_output(request.output, [*sources, given.get("dataset.root")])
    if not given.keys() - OWN_KEYS:
        workdir = Path(request.workdir or "runs").expanduser()
        _write([Path(each).expanduser() for each in sources] or [latest(workdir)], request)
        return
    require(
        not sources,
        f"give either finished runs, such as {some(sources)}, or the settings of a new one.",
    )
    with TemporaryDirectory() as folder:
        outcome, rest = Path(folder, "sweep"), [a for a in others if not a.startswith("output=")]
        try:
            evaluate([*rest, f"output={outcome}"])
        except SystemExit:  # a sweep goes on past a failed job, and so does its report
            if outcome.exists() and b'"run"' in outcome.read_bytes():
                _write([outcome], request)
            raise
        if outcome.exists():  # unless it was a dry run, or a flag such as --cfg
            _write([outcome], request)


def _write(sources: Sequence[Path], request: Request) -> None:
    records: list[Record] = []
    notes: list[str] = []
    for found, failures in map(read_records, sources):
        records, notes = records + found, notes + failures
    require(len(records) <= MOST_RUNS, f"a report has at most {MOST_RUNS} runs.")
    show = partial(show_plan, threads=request.threads or usable_cores(), file=sys.stderr)
    found = Reporter(partial(replay_config, threads=request.threads), show, progress)(records)

    is_page = str(request.output).lower().endswith((".html", ".htm"))
    path = str(request.output) if is_page else _usual_path(records, request.workdir)
    write_output(path, page(found, notes))
    if request.output and not is_page:
        runs = [entry for each in found for entry in _entries(each)]
        write_output(request.output, to_json({"format": FORMAT, "report": path, "runs": runs}))
    print("\n\n".join(map(_table, found)))
    print(f"report: {printable(path)}")


def _usual_path(records: Sequence[Record], workdir: str | None) -> str:
    first = records[0]
    is_here = not Path(first.directory).is_dir() or Path(first.directory) == Path.cwd()
    folder = Path("" if is_here else first.directory) / Path(first.config["workdir"]).expanduser()
    name = digest([each.config for each in records])[:12]
    return str(Path(workdir or folder).expanduser() / "reports" / f"{name}.html")


def _table(comparison: Comparison) -> str:
    first, *others = comparison.runs
    rows = [[comparison.title, first.metric, "95% interval", "less the first" * bool(others), ""]]
    for run in comparison.runs:
        (value, *ends), gain = digits(run.mean, 2), run.mean - first.mean
        versus = ["{} ({} to {})".format(*digits(gain, 2)), verdict(gain)]
        rows.append([run.label, value, " to ".join(ends), *(["", ""] if run is first else versus)])
    return text_table(rows, right=(1, 2, 3))


def _entries(comparison: Comparison) -> list[dict[str, Any]]:
    first = comparison.runs[0]
    return [
        {
            "label": run.label,
            "metric": run.metric,
            "value": run.mean.value,
            "interval": run.mean.interval,
            "difference": (run.mean - first.mean).value,
            "difference_interval": (run.mean - first.mean).interval,
            "seconds": {each.stage: each.seconds for each in run.spent},
            "bytes": {each.stage: round(each.disk) for each in run.spent},
        }
        for run in comparison.runs
    ]

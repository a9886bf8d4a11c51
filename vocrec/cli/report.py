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
PAGES = (".html", ".htm")
OWN_KEYS = ("output", "workdir", "threads")


@dataclass(frozen=True)
class Request:
    output: str | None = None
    workdir: str = "runs"
    threads: int | None = None

    def __post_init__(self) -> None:
        require(
            self.output is None or Path(self.output).suffix.lower() in (*PAGES, ".json"),
            f"output={self.output} must end in .html for the page, or .json for its figures.",
        )


def report(arguments: list[str], evaluate: Callable[[list[str]], None]) -> None:
    others, sources = take_paths("runs", arguments)
    given = {key: _unquoted(value) for key, value in by_key(others).items() if value != "null"}
    is_new = bool(by_key(others).keys() - OWN_KEYS)
    if is_new:  # these are then evaluate's, and may be swept or interpolated
        given = {
            k: v for k, v in given.items() if k == "output" or (k == "threads" and v.isdigit())
        }
    request = settings(Request, "", given)
    check_output(request.output, sources)
    if not is_new:
        paths = [Path(each).expanduser() for each in sources]
        _write(paths or [latest(Path(request.workdir).expanduser())], request)
        return
    require(
        not sources,
        f"give either finished runs, such as {some(sources)}, or the settings of a new one.",
    )
    with TemporaryDirectory() as folder:
        outcome = Path(folder, "outcome.json")

        def is_recorded() -> bool:
            return outcome.exists() and b'"run":' in outcome.read_bytes()

        try:
            evaluate([*(a for a in others if not a.startswith("output=")), f"output={outcome}"])
        finally:  # a sweep goes on past a failed job, and so does its report
            if is_recorded():
                _write([outcome], request)
        require(
            is_recorded() or not outcome.exists(),  # as after a dry run, or --cfg
            "a report needs labelled test images, and a workdir that can be written to.",
        )


def _unquoted(value: str) -> str:
    return value[1:-1] if is_quoted(value) else value


def _write(sources: Sequence[Path], request: Request) -> None:
    records: list[Record] = []
    notes: list[str] = []
    for more, failures in map(read_records, sources):
        records, notes = records + more, notes + failures
    require(len(records) <= MOST_RUNS, f"a report has at most {MOST_RUNS} runs.")
    output = str(Path(request.output).expanduser().absolute()) if request.output else None
    configure = partial(replay_config, threads=request.threads, output=output)
    show = partial(show_plan, threads=request.threads or usable_cores(), file=sys.stderr)
    found = Reporter(configure, show, progress)(records)

    is_page = Path(request.output or "").suffix.lower() in PAGES
    path = str(request.output if is_page else _usual_path(records))
    write_output(path, page(found, notes))
    if request.output and not is_page:
        runs = [entry for each in found for entry in _entries(each)]
        write_output(request.output, to_json({"format": FORMAT, "report": path, "runs": runs}))
    print("\n\n".join(map(_table, found)))
    print(f"report: {printable(path)}")


def _usual_path(records: Sequence[Record]) -> Path:
    name = digest([each.config for each in records])[:12]
    path = records[0].workdir / "reports" / f"{name}.html"
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _table(comparison: Comparison) -> str:
    first, *others = comparison.runs
    rows = [[comparison.title, first.metric, "95% interval", "less the first" * bool(others), ""]]
    for run in comparison.runs:
        (value, *ends), gain = digits(run.mean, 2), run.mean - first.mean
        versus = ["{} ({} to {})".format(*digits(gain, 2)), verdict(gain)]
        rows.append([run.label, value, " to ".join(ends), *(["", ""] if run is first else versus)])
    return "\n".join([text_table(rows, (1, 2, 3)), *(f"note: {n}" for n in comparison.notes)])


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

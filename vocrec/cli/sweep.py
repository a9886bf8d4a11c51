"""Gathers a sweep's jobs through their files, since launchers may run them in other processes."""

import json
import sys
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from vocrec.cli.failures import reporting_failures
from vocrec.errors import require
from vocrec.files import to_json, write_text
from vocrec.report import FORMAT
from vocrec.report.sweep import Job, sweep_csv, sweep_text

JOB_FILE = "job.json"


def save_job(folder: Path, job: Job) -> None:
    write_text(folder / JOB_FILE, to_json({"format": FORMAT, "job": asdict(job)}))


def write_output(output: str, content: object) -> None:
    """Written in place, since it may be a pipe or a link."""
    path = Path(output).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(to_json(content), encoding="utf-8")


class SweepReport(Callback):
    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        # Hydra would turn an exception into a warning and exit with 0.
        with reporting_failures():
            _report(Path(config.hydra.sweep.dir))


def _report(folder: Path) -> None:
    files = sorted(folder.glob(f"**/{JOB_FILE}"), key=lambda path: (len(str(path)), path))
    jobs = [Job(**json.loads(path.read_bytes())["job"]) for path in files]
    write_text(folder / "sweep.csv", sweep_csv(jobs))
    print(file=sys.stderr)
    print(f"{sweep_text(jobs)}\ntable: {folder / 'sweep.csv'}")
    entries = defaultdict(list)
    for job in jobs:
        if job.output:
            entries[job.output].append({**job.summary, "overrides": job.overrides})
    for output, sharing in entries.items():
        write_output(
            output, sharing[0] if len(sharing) == 1 else {"format": FORMAT, "jobs": sharing}
        )
    failed = sum(bool(job.error) for job in jobs)
    require(not failed, f"{failed} of {len(jobs)} jobs failed")

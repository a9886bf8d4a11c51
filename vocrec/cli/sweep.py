"""Gathers a sweep's jobs through their files, since launchers may run them in other processes."""

import hashlib
import json
import os
import sys
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from vocrec.cli.failures import reporting_failures
from vocrec.errors import InputError, require
from vocrec.files import to_json, write_text
from vocrec.report import FORMAT
from vocrec.report.output import write_output
from vocrec.report.sweep import Job, sweep_csv, sweep_text

#: Tells jobs the sweep's folder. Hydra's own setting varies with each job's workdir.
FOLDER_VARIABLE = "VOCREC_SWEEP_FOLDER"


def save_job(number: int, job: Job) -> None:
    path = Path(os.environ[FOLDER_VARIABLE], str(number), "job.json")
    write_text(path, to_json({"format": FORMAT, "job": asdict(job)}))


def claim(key: str, path: str) -> None:
    """Keeps a job from overwriting what another job of this sweep writes."""
    name = hashlib.sha256(os.fsencode(Path(path).expanduser().resolve())).hexdigest()[:24]
    try:
        Path(os.environ[FOLDER_VARIABLE], f".claimed-{name}").touch(exist_ok=False)
    except FileExistsError as error:
        raise InputError(
            f"another job of this sweep writes {path}. Name each by what is swept, as in: "
            f"{key}='size${{gmm.size}}{Path(path).suffix}'"
        ) from error


class SweepReport(Callback):
    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        os.environ[FOLDER_VARIABLE] = config.hydra.sweep.dir

    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        if sys.exception():  # the sweep was cut short, and must not replace a whole one's output
            return
        # Hydra would turn an exception into a warning and exit with 0.
        with reporting_failures():
            _report(Path(os.environ[FOLDER_VARIABLE]))


def _report(folder: Path) -> None:
    files = sorted(folder.glob("*/job.json"), key=lambda path: int(path.parent.name))
    jobs = [Job(**json.loads(path.read_bytes())["job"]) for path in files]
    write_text(folder / "sweep.csv", sweep_csv(jobs))
    print(file=sys.stderr)
    print(f"{sweep_text(jobs)}\ntable: {folder / 'sweep.csv'}")
    _write_outputs(jobs)
    failed = sum(bool(job.error) for job in jobs)
    require(not failed, f"{failed} of {len(jobs)} jobs failed")


def _write_outputs(jobs: list[Job]) -> None:
    entries = defaultdict(list)
    for job in jobs:
        if job.output:
            entry = {"format": FORMAT, **job.summary, "overrides": job.overrides}
            entries[job.output].append({**entry, "error": job.error})
    a_file_each = len(entries) == len(jobs) > 1
    for output, sharing in entries.items():
        content = sharing[0] if a_file_each else {"format": FORMAT, "jobs": sharing}
        write_output(output, to_json(content))

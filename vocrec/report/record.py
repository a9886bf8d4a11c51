"""What is kept of an evaluation, so that a report can go through it again."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from vocrec.errors import InputError, require
from vocrec.files import to_json, write_text
from vocrec.report import FORMAT
from vocrec.store.keys import digest

#: Far above the result of a sweep of 100 jobs on 1,000 classes.
MOST_BYTES = 2**31


@dataclass(frozen=True)
class Record:
    arguments: list[str]  # that follow `vocrec evaluate`
    config: dict[str, Any]  # as composed and resolved
    dataset: str  # the option of that group
    directory: str  # which relative paths start from
    value: float  # of the headline metric
    sweep: str | None = None  # the folder of the one that it was a job of

    def save(self, workdir: Path) -> Path | None:
        """None if the workdir can only be read."""
        path = workdir / "results" / f"run-{digest(asdict(self))}.json"
        with suppress(OSError):
            write_text(path, to_json({"format": FORMAT, "record": asdict(self)}))
            os.utime(path)
        return path if path.exists() else None


def latest(workdir: Path) -> Path:
    """The record of the last evaluation or, if that was a job, its sweep's folder."""
    paths = list(workdir.glob("results/run-*.json"))
    require(
        paths,
        f"{workdir} has no run to report on. Run `vocrec evaluate` first, or give the settings of "
        "one, as in: vocrec report dataset=demo",
    )
    path = max(paths, key=lambda each: each.stat().st_mtime_ns)
    (record,), _ = read_records(path)
    return Path(record.sweep) if record.sweep and Path(record.sweep).is_dir() else path


def read_records(path: Path) -> tuple[list[Record], list[str]]:
    """Of a record, a file from `output=FILE` or a sweep's folder; and what is left out of it."""
    path = path.parent if path.name == "sweep.csv" else path
    require(path.exists(), f"{path} does not exist. Settings are written KEY=VALUE.")
    try:
        if path.is_dir():
            files = sorted(path.glob("*/job.json"), key=lambda each: int(each.parent.name))
            jobs = [{**job, **job["summary"]} for job in (_read(each)["job"] for each in files)]
            require(jobs, f"{path} is no sweep's folder. For a workdir's last run: workdir={path}")
        elif "record" in (content := _read(path)):
            return [Record(**content["record"])], []
        else:
            jobs = content.get("jobs", [content])
        records = [Record(**_read(_beside(path, j["run"]))["record"]) for j in jobs if "run" in j]
        notes = [
            f"job {number} of {path.name} failed: {job['error']}"
            for number, job in enumerate(jobs)
            if job.get("error")
        ]
    except InputError:
        raise
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a result of `vocrec evaluate`, or is damaged.") from error
    require(records, f"{path} holds no figures of `vocrec evaluate` on labelled test images.")
    return records, notes


def _beside(source: Path, name: str) -> Path:
    """A result names its record from where the command ran, which is often above the result."""
    for folder in (Path(), *source.resolve().parents):
        if (folder / name).is_file():
            return folder / name
    raise InputError(
        f"{source} is of the run {name}, which is not here. Report from the folder that it ran in, "
        "or evaluate it again."
    )


def _read(path: Path) -> dict[str, Any]:
    require(path.stat().st_size <= MOST_BYTES, f"{path} is larger than 2 GiB, and so no result.")
    content = json.loads(path.read_bytes())
    require(content["format"] <= FORMAT, f"{path} is from a newer vocrec. Upgrade.")
    return content

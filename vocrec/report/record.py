"""What is kept of an evaluation, so that a report can go through it again."""

import json
import os
import shlex
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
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
    sweep: str | None = None  # the name of the one that it was a job of

    @classmethod
    def read(cls, path: Path) -> Record:
        """Its workdir is the one that it lies in, which may have been moved or copied."""
        record, workdir = cls(**_read(path)["record"]), path.resolve().parent.parent
        if path.resolve().parent.name != "results" or workdir == record.workdir.resolve():
            return record
        steps = Path(record.config["workdir"]).parts
        if steps and workdir.parts[-len(steps) :] == steps and not Path(*steps).is_absolute():
            return replace(record, directory=str(workdir.parents[len(steps) - 1]))
        return replace(record, config={**record.config, "workdir": str(workdir)})

    @property
    def command(self) -> str:
        return shlex.join(["vocrec", "evaluate", *self.arguments])

    @property
    def folder(self) -> Path:
        """`directory` or, if that is gone, this one."""
        return Path(self.directory) if Path(self.directory).is_dir() else Path.cwd()

    @property
    def workdir(self) -> Path:
        return Path(self.directory) / Path(self.config["workdir"]).expanduser()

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
    sweep = workdir / "sweeps" / (record.sweep or "")
    return sweep if record.sweep and sweep.is_dir() else path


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
            return [Record.read(path)], []
        else:
            jobs = content.get("jobs", [content])
        records = [Record.read(_beside(path, job["run"])) for job in jobs if "run" in job]
        notes = [
            f"job {number} of a sweep failed: {job['error']}"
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
    for folder in (*source.resolve().parents, Path()):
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

"""One Hydra job: a stage run with one composed config, alone or as part of a sweep."""

import sys
import traceback
from functools import partial
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from vocrec.cli import plans
from vocrec.cli.composing import plain_config
from vocrec.cli.failures import EXPECTED, message
from vocrec.cli.overrides import by_key
from vocrec.cli.progress import progress
from vocrec.cli.recording import record_of
from vocrec.cli.sweep import claim, save_job
from vocrec.errors import InputError
from vocrec.files import to_json
from vocrec.report.output import check_output, write_output
from vocrec.report.summary import Summary
from vocrec.report.sweep import Job
from vocrec.stages.config import load_config
from vocrec.stages.run import run


def run_job(config: DictConfig) -> None:
    hydra = HydraConfig.get()
    typed: Any = OmegaConf.to_container(hydra.overrides.task)  # with ${...} left as it is
    if hydra.mode == RunMode.MULTIRUN:
        print(f"\njob {hydra.job.num}: {' '.join(typed)}", file=sys.stderr)
        save_job(hydra.job.num, _attempt(hydra.job.name, config, typed))
        return
    summary = _run(hydra.job.name, config, typed)
    if text := summary.as_text():
        print(text, flush=True)
    if output := _output(config):
        write_output(output, to_json(summary.as_json()))
    if summary.error:
        raise InputError(summary.error)


def _attempt(command: str, config: DictConfig, line: list[str]) -> Job:
    """A failure is recorded and not raised, so that the sweep carries on."""
    overrides = by_key(line)
    try:
        summary = _run(command, config, line)
    except Exception as error:
        if not isinstance(error, EXPECTED):
            traceback.print_exc()
        print(f"error: {message(error)}", file=sys.stderr)
        return Job(overrides, {}, message(error), _output(config))
    return Job(overrides, summary.as_json(), summary.error, _output(config))


def _output(config: DictConfig) -> str | None:
    """Where the outcome goes. It is read apart from the rest, which may be invalid."""
    output, *inputs = (
        OmegaConf.select(config, key, throw_on_resolution_failure=False)
        for key in ("output", "dataset.root", "model", "vocabulary", "side.file", "query")
    )
    if output is None or config.get("dry_run"):
        return None
    try:
        check_output(str(output), (str(each) for each in inputs if each))
    except InputError:  # which is then the job's own error
        return None
    return str(output)


def _run(command: str, composed: DictConfig, line: list[str]) -> Summary:
    hydra = HydraConfig.get()
    values = plain_config(composed, str(hydra.job.config_name), line)
    config = load_config(values, command, by_key(line))
    for key in ("model",) if command == "export" else ("maps", "draw"):
        if (written := getattr(config.options, key)) and hydra.mode == RunMode.MULTIRUN:
            claim(key, written)
    file = sys.stdout if config.options.dry_run else sys.stderr  # a dry run's result is its plan
    show_plan = partial(plans.show_plan, threads=config.workers.threads, file=file)
    summary = run(command, config, show_plan, progress)
    if command != "evaluate" or not summary.metrics:
        return summary
    path = record_of(values, line, summary.metrics[0].value).save(config.workdir)
    return summary.adding(run=str(path)) if path else summary

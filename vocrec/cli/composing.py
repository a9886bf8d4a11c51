"""From a composed config to the typed one of a run."""

from collections.abc import Sequence
from typing import Any

from hydra import compose
from omegaconf import DictConfig

from vocrec.cli.overrides import by_key
from vocrec.stages.config import Config, load_config
from vocrec.stages.sections import resolved


def typed_config(composed: DictConfig, name: str, line: Sequence[str], command: str) -> Config:
    return load_config(plain_config(composed, name, line), command, by_key(line))


def plain_config(composed: DictConfig, name: str, line: Sequence[str]) -> dict[str, Any]:
    """`composed` is the config of that `name` under the overrides of `line`."""
    values, given = resolved(composed), by_key(line)
    is_assistant = values.get("task") == "classification" or values.get("context")
    if "detector" in given and values.get("detector") and is_assistant:
        # A detector's file also sets the top-level pipeline. Here it gives maps or context,
        # so it keeps that pipeline to itself, and the classifier's is as it would be without it.
        others = [each for each in line if not each.lstrip("+~").startswith("detector")]
        own = _composed(name, ["task=detection", f"detector={given['detector']}"])
        detector = {**values["detector"], "usual": own}
        values = {**_composed(name, others), "detector": detector}
    return values


def _composed(name: str, line: list[str]) -> dict[str, Any]:
    return resolved(compose(name, line))

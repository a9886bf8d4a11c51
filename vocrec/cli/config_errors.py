"""Rewords Hydra's complaints so that they name the fix."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from vocrec.cli.overrides import config_folder, no_such_option
from vocrec.errors import InputError, suggestion


@contextmanager
def worded(primary: str) -> Iterator[None]:
    """`primary` names the config that is being composed."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise InputError(_explain(error, config_folder(), primary)) from error


def _explain(error: Exception, configs: Path, primary: str) -> str:
    text = str(error).strip()
    if isinstance(error, MissingConfigException) and error.options:
        group, _, option = str(error.missing_cfg_file).rpartition("/")
        return no_such_option(group, option, error.options)
    if isinstance(error, YAMLError):
        return f"a config file is not valid YAML: {' '.join(text.split())}"
    if isinstance(error, OverrideParseException):
        return (
            f"cannot read '{error.override}'. Write KEY=VALUE, and a list without spaces, "
            "such as pooling.grids=[1x1,2x2]"
        )
    if ambiguous := re.match(r"Ambiguous value for argument '(.+)'", text):
        return (
            f"{ambiguous[1]} has several values. Add -m to sweep them. A list goes in [brackets]."
        )
    if unknown := re.match(r"Could not override '([^']+)'", text):
        return _unknown_key(unknown[1], configs, primary)
    cause = str(error.__cause__ or "").partition("\n")[0]
    return ": ".join(filter(None, [text.partition("\n")[0], cause if cause not in text else ""]))


def _unknown_key(key: str, configs: Path, primary: str) -> str:
    owners: dict[str, list[str]] = {name: [] for name in _keys(configs / f"{primary}.yaml")}
    for path in sorted(configs.glob("*/*.yaml")) if primary == "config" else []:
        group = path.parent.name
        is_global = path.read_bytes().startswith(b"# @package _global_")
        for name in (group, *_keys(path, "" if is_global else f"{group}.")):
            if group == "experiment" or not name.startswith(group):  # others' keys, changed
                owners.setdefault(name, [])
            else:
                owners.setdefault(name, []).append(f"{group}={path.stem}")
    if owners.get(key):
        return (
            f"{key} has no effect with these methods. "
            f"Leave it out, or use {' or '.join(owners[key])} in every job."
        )
    return f"unknown key '{key}'.{suggestion(key, owners)} --help lists the keys."


def _keys(path: Path, prefix: str = "") -> Iterator[str]:
    def walk(section: Any, prefix: str) -> Iterator[str]:
        for name, value in section.items():
            if name not in ("defaults", "_target_"):
                yield prefix + name
                if isinstance(value, dict):
                    yield from walk(value, f"{prefix}{name}.")

    return walk(OmegaConf.to_container(OmegaConf.load(path)), prefix)

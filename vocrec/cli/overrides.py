"""Rewrites a command line as people type it into one that Hydra's grammar accepts."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from hydra.core.override_parser.types import Quote, QuotedString

from vocrec.errors import require

PATH_KEYS = ("dataset.root", "output", "results", "workdir")
_FLAGS_WITH_VALUE = (
    *("-c", "--cfg", "-p", "--package", "-i", "--info"),
    *("-cp", "--config-path", "-cn", "--config-name", "-cd", "--config-dir"),
)
_FLAGS = (
    *_FLAGS_WITH_VALUE,
    *("-m", "--multirun", "-r", "--run", "--resolve", "-sc", "--shell-completion"),
    *("-h", "--help", "--hydra-help", "--version"),
)
#: What Hydra reads as text.
_OPTION = re.compile(r"(?!(null|true|false|inf|nan)\b)['\"a-z_].*", re.IGNORECASE)


def for_hydra(arguments: list[str], configs: Path) -> list[str]:
    """The overrides, with paths quoted, and then the flags: Hydra allows none between them."""
    overrides, flags = [], []
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        key, equals, value = argument.partition("=")
        if previous in _FLAGS_WITH_VALUE or key in _FLAGS:
            flags.append(argument)
            continue
        require(
            not key.startswith("-"),
            f"unknown flag {key}. Settings are written KEY=VALUE, such as dry_run=true",
        )
        if equals and key.lstrip("+") in PATH_KEYS:
            require(value, f"{key} is empty. Give it a path, or leave it out.")
            value = _quote_path(value)
        elif equals and key.isidentifier():
            _check_choice(key, value, sorted(path.stem for path in configs.glob(f"{key}/*.yaml")))
        overrides.append(key + equals + value)
    return overrides + flags


def _check_choice(group: str, value: str, options: list[str]) -> None:
    """Given a group, Hydra merges the options of a list, and crashes on a number or null."""
    require(
        not options or "(" in value or all(map(_OPTION.fullmatch, value.split(","))),
        no_such_option(group, value, options),
    )


def no_such_option(group: str, value: str, options: Iterable[str]) -> str:
    return f"there is no {group}={value}. Choose from: {', '.join(options)}"


def _quote_path(value: str) -> str:
    """A path is taken literally, commas included, unless it is already in quotes."""
    if value == "null" or (len(value) > 1 and value[0] == value[-1] and value[0] in "'\""):
        return value
    path = os.path.expanduser(value)  # noqa: PTH111  (Path would also tidy the rest)
    return QuotedString(path, Quote.single).with_quotes()


def by_key(overrides: Iterable[str]) -> dict[str, str]:
    pairs = (override.partition("=") for override in overrides)
    return {key.lstrip("+~"): value for key, _, value in pairs}

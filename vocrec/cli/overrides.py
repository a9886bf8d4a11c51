"""Rewrites a command line as people type it into one that Hydra's grammar accepts."""

import os
from collections.abc import Iterable

from hydra.core.override_parser.types import Quote, QuotedString

PATH_KEYS = ("dataset.root", "output", "results", "workdir")
_FLAGS_WITH_VALUE = (
    *("-c", "--cfg", "-p", "--package", "-i", "--info"),
    *("-cp", "--config-path", "-cn", "--config-name", "-cd", "--config-dir"),
)


def for_hydra(arguments: list[str]) -> list[str]:
    """The overrides, with paths quoted, and then the flags: Hydra allows none between them."""
    overrides, flags = [], []
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        if argument.startswith("-") or previous in _FLAGS_WITH_VALUE:
            flags.append(argument)
        else:
            overrides.append(_quote_path(argument))
    return overrides + flags


def _quote_path(override: str) -> str:
    """A path is taken literally, commas included, unless it is already in quotes."""
    key, _, value = override.partition("=")
    is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
    if key.lstrip("+") not in PATH_KEYS or value in ("", "null") or is_quoted:
        return override
    path = os.path.expanduser(value)  # noqa: PTH111  (Path would also tidy the rest)
    return f"{key}={QuotedString(path, Quote.single).with_quotes()}"


def by_key(overrides: Iterable[str]) -> dict[str, str]:
    pairs = (override.partition("=") for override in overrides)
    return {key.lstrip("+~"): value for key, _, value in pairs}

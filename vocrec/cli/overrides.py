"""Rewrites a command line as people type it into one that Hydra's grammar accepts."""

import os
import re
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from hydra.core.override_parser.types import Quote, QuotedString

from vocrec.cli.request import FLAGS_WITH_VALUE, is_quoted
from vocrec.errors import require

#: Their values are taken as typed.
PATH_KEYS = (
    *("dataset.root", "dataset.image_root", "model", "vocabulary", "maps"),
    *("side.root", "side.file", "context.scores", "context.detections"),
    *("output", "draw", "results", "workdir", "query"),
    *("network", "features.model", "features.dinov2.model"),
)
TEXT_KEYS = (
    *("dataset.mirror", "dataset.label_separators", "side.label", "label"),
    *("features.revision", "features.dinov2.revision"),
    *(f"dataset.{kind}_column" for kind in ("path", "label", "split", "group")),
)
_FLAGS = (
    *FLAGS_WITH_VALUE,
    *("-m", "--multirun", "-r", "--run", "--resolve", "-sc", "--shell-completion"),
    *("-h", "--help", "--hydra-help", "--version"),
)
#: What Hydra reads as text.
_OPTION = re.compile(r"(?!(null|true|false|inf|nan)\b)['\"a-z_].*", re.IGNORECASE)


def config_folder() -> Path:
    # The folder itself has no path in an editable install, but the files in it do.
    return Path(str(files("vocrec") / "configs" / "config.yaml")).parent


def for_hydra(arguments: list[str]) -> list[str]:
    """The overrides, with paths quoted, and then the flags: Hydra allows none between them."""
    configs, overrides, flags = config_folder(), [], []
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        key, equals, value = argument.partition("=")
        if previous in FLAGS_WITH_VALUE or key in _FLAGS:
            flags.append(argument)
            continue
        require(
            not key.startswith("-"),
            f"unknown flag {key}. Settings are written KEY=VALUE, such as dry_run=true",
        )
        require(
            key != "features" or "[" not in value or re.fullmatch(r"\[[^][]*\]", value),
            "to sweep sets of features, write: features=all 'features.use=[sift,hog],[sift,lbp]'",
        )
        if equals and key.lstrip("+") in PATH_KEYS:
            require(value, f"{key} is empty. Give it a path, or leave it out.")
            value = _quoted(os.path.expanduser(value))  # noqa: PTH111  (Path would tidy the rest)
        elif equals and key.lstrip("+") in TEXT_KEYS:
            value = _quoted(value)
        elif key == "features" and "[" in value:
            overrides.append("features=all")  # Hydra would merge the features' settings into one
            key = "features.use"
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


def _quoted(value: str) -> str:
    """A value is taken literally, commas included, unless it is already in quotes."""
    is_literal = value != "null" and not is_quoted(value)
    return QuotedString(value, Quote.single).with_quotes() if is_literal else value


def by_key(overrides: Iterable[str]) -> dict[str, str]:
    pairs = (override.partition("=") for override in overrides)
    return {key.lstrip("+~"): value for key, _, value in pairs}

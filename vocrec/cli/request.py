"""The line of `vocrec predict`, read without Hydra.

Hydra takes longer to compose a config than a model takes to load and answer. It is also slow on
thousands of paths, and reads some file names as interpolations.
"""

import os
import re
from dataclasses import dataclass

FLAGS_WITH_VALUE = (
    *("-c", "--cfg", "-p", "--package", "-i", "--info"),
    *("-cp", "--config-path", "-cn", "--config-name", "-cd", "--config-dir"),
)


@dataclass(frozen=True)
class Request:
    model: str | None = None
    images: tuple[str, ...] = ()
    output: str | None = None
    draw: str | None = None
    side_root: str | None = None
    network: str | None = None
    threshold: float | None = None
    threads: int | None = None
    workdir: str = "runs"  # nothing is written there; scripts may pass it to every command

    @classmethod
    def of_plain(cls, arguments: list[str]) -> Request | None:
        """None if any argument needs Hydra: a flag, a quote, an interpolation or a mistake."""
        pattern = (
            r"""(model|output|draw|side\.root|network|workdir)=(?!null$|['"]|.*\$\{).+"""
            r"|threads=[0-9]+|threshold=[0-9]*\.?[0-9]+"
        )
        if not all(re.fullmatch(pattern, argument) for argument in arguments):
            return None
        given = dict(argument.split("=", 1) for argument in arguments)
        threads = int(given["threads"]) if "threads" in given else None
        least = float(given["threshold"]) if "threshold" in given else None
        keys = "model", "output", "draw", "side.root", "network"
        model, output, draw, side_root, network = map(given.get, keys)
        return cls(model, (), output, draw, side_root, network, least, threads)


def take_paths(key: str, arguments: list[str]) -> tuple[list[str], list[str]]:
    """The other arguments, and the paths: each KEY=PATH, and bare ones, as from a shell."""
    others, paths = [], []
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        if argument.startswith(f"{key}="):
            paths += _paths(argument.removeprefix(f"{key}="))
        elif previous in FLAGS_WITH_VALUE or argument.startswith("-"):
            others.append(argument)
        else:
            is_path = "=" not in argument or os.path.lexists(argument)
            (paths if is_path else others).append(argument)
    return others, paths


def is_quoted(value: str) -> bool:
    return len(value) > 1 and value[0] == value[-1] and value[0] in "'\""


def _paths(value: str) -> list[str]:
    """One path, unless it names nothing and is a list in [brackets] or of paths that exist."""
    if os.path.lexists(value):
        return [value]
    is_list = value.startswith("[") and value.endswith("]")
    items = re.findall(r"""\s*('[^']*'|"[^"]*"|[^,]+)""", value[1:-1] if is_list else value)
    paths = [item[1:-1] if is_quoted(item) else item.strip() for item in items]
    return paths if is_list or is_quoted(value) or all(map(os.path.lexists, paths)) else [value]

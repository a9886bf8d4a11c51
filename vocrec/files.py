"""Files that appear whole or not at all."""

import json
import os
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vocrec.errors import require

#: What an interrupted write leaves behind.
TEMPORARY_NAME = re.compile(r"\.[0-9a-f]{32}\.tmp")


def nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.absolute().parents) if place.exists())


def is_writable(path: Path) -> bool:
    """Whether `path` can be written to, or created along with its folders."""
    place = nearest_existing(path)
    return (place == path or place.is_dir()) and os.access(place, os.W_OK)


def check_writable(key: str, name: str) -> Path:
    path = Path(name).expanduser()
    require(not (path.is_dir() or name.endswith("/")), f"{key}={name} is a folder. Name a file.")
    require(is_writable(path), f"{key}={name} cannot be written. Choose another.")
    return path


def temporary_beside(path: Path) -> Path:
    """An unused name from which a rename to `path` is atomic. Creates the folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{uuid.uuid4().hex}.tmp")


@contextmanager
def replacing(path: Path, unless: Callable[[], bool] = lambda: False) -> Iterator[Path]:
    """Yields a name to write to, which becomes `path` if the block succeeds."""
    temporary = temporary_beside(path)
    try:
        yield temporary
        if not unless():
            temporary.replace(path)
    except OSError as error:
        if error.errno and not error.filename:  # as of a failed write
            error.filename = str(path)
        raise
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="surrogateescape"))  # it may quote any file name


def write_bytes(path: Path, content: bytes) -> None:
    """Leaves a file that is already right alone, so that a read-only cache can serve."""
    if not (path.is_file() and path.read_bytes() == content):
        with replacing(path) as temporary:
            temporary.write_bytes(content)


def total_size(paths: Iterable[Path]) -> int:
    """Of those that are still there: another run may be at work."""
    total = 0
    for path in paths:
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def to_json(value: object) -> str:
    return json.dumps(value, indent=2, allow_nan=False) + "\n"

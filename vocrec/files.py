"""Files that appear whole or not at all."""

import json
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

#: What an interrupted write leaves behind.
TEMPORARY_NAME = re.compile(r"\.[0-9a-f]{32}\.tmp")


def temporary_beside(path: Path) -> Path:
    """An unused name from which a rename to `path` is atomic. Creates the folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{uuid.uuid4().hex}.tmp")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write to, which becomes `path` if the block succeeds."""
    temporary = temporary_beside(path)
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="")


def to_json(value: object) -> str:
    return json.dumps(value, indent=2, allow_nan=False) + "\n"

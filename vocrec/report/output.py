"""The file that `output` names."""

import re
from collections.abc import Iterable
from pathlib import Path

from vocrec.errors import require
from vocrec.files import check_writable

#: How our JSON results, CSV predictions and reports begin.
_OURS = re.compile(
    rb'\{\n  "format": \d+,\n  "|image,label,probability,|<!DOCTYPE html>[^!]*"vocrec report, '
)


def check_output(name: str | None, inputs: Iterable[str | None]) -> None:
    """Refuses, before any work, to replace a photo, labels or a model.

    It may replace an earlier result, or any JSON file outside the files and folders of `inputs`.
    """
    if not name:
        return
    path = check_writable("output", name)
    places = {Path(each).expanduser().resolve() for each in inputs if each}
    is_free = path.resolve() not in places
    if is_free and path.is_file() and path.stat().st_size and not path.is_relative_to("/dev"):
        with path.open("rb") as file:
            is_ours = bool(_OURS.match(file.read(128)))
        is_free = is_ours or (path.suffix == ".json" and places.isdisjoint(path.resolve().parents))
    require(is_free, f"output={name} would overwrite a file that is no result. Choose another.")


def write_output(name: str, text: str) -> None:
    """Written in place, since it may be a pipe or a link."""
    path = Path(name).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(errors="surrogateescape"))

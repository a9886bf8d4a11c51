"""Image files, identified by their bytes and not by name or date."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vocrec.errors import InputError, bullets
from vocrec.features.images import BadImageError, stored_size
from vocrec.parallel import SERIAL, Workers

MOST_BYTES = 2**30


@dataclass(frozen=True)
class ImageFile:
    """Files with the same bytes are equal."""

    path: Path = field(compare=False)
    digest: str
    size: tuple[int, int]

    @classmethod
    def of(cls, path: Path) -> "ImageFile":
        content = _read(path)
        return cls(path, _digest(content), stored_size(io.BytesIO(content)))

    def open(self) -> io.BytesIO:
        content = _read(self.path)
        if _digest(content) != self.digest:
            raise BadImageError("changed during this run")
        return io.BytesIO(content)


def identify(paths: Sequence[Path], workers: Workers = SERIAL) -> tuple[ImageFile, ...]:
    """Reads each file and its header. Names all that fail, in one error."""

    def attempt(path: Path) -> ImageFile | str:
        try:
            return ImageFile.of(path)
        except BadImageError as error:
            return f"{path}: {error}"

    outcomes = list(workers.map(attempt, paths))
    refuse_bad_images([outcome for outcome in outcomes if isinstance(outcome, str)])
    return tuple(outcome for outcome in outcomes if isinstance(outcome, ImageFile))


def refuse_bad_images(problems: Sequence[str]) -> None:
    if problems:
        count = "1 image" if len(problems) == 1 else f"{len(problems):,} images"
        raise InputError(
            f"{count} cannot be read:\n{bullets(problems)}\n"
            "Replace each, or take it out of its split, and run again. Finished work is kept."
        )


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise BadImageError("larger than 1 GiB, the limit for an image")
        return path.read_bytes()
    except OSError as error:
        raise BadImageError(error.strerror) from error


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]

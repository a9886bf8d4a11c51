"""Fetches a publisher's archives: resumably, against their checksums, and never over a file."""

import hashlib
import http.client
import json
import re
import shutil
import tarfile
import urllib.parse
import urllib.request
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from vocrec.datasets.source import Published
from vocrec.datasets.tree import is_clutter
from vocrec.errors import InputError, require
from vocrec.files import to_json, write_text
from vocrec.parallel import Progress, no_progress

FORMAT = 1
#: In the data set's folder: unfinished downloads, and a list of what each archive held.
STATE = ".downloads"
CHUNK = 10**6
TIMEOUT_SECONDS = 60

_ARCHIVE = re.compile(r".*\.(tar|tgz|tar\.gz|zip)")


@dataclass(frozen=True)
class Archive:
    name: str
    url: str
    algorithm: str
    checksum: str

    @classmethod
    def parse(cls, text: str, mirror: str | None = None) -> Archive:
        """`URL#sha256=…`, with `&name=…` if the URL does not end in the file's name."""
        url, fragment = urllib.parse.urldefrag(text)
        facts = dict(urllib.parse.parse_qsl(fragment))
        name = Path(facts.get("name") or urllib.parse.urlsplit(url).path).name
        algorithm = next((known for known in ("sha256", "md5") if known in facts), "")
        require(algorithm and name, f"dataset.archives: {text} must end in #sha256=… or #md5=…")
        url = f"{mirror.rstrip('/')}/{name}" if mirror else url
        require(url.startswith(("http://", "https://")), f"{url} is not an http or https address")
        return cls(name, url, algorithm, facts[algorithm].lower())

    def matches(self, path: Path) -> bool:
        with path.open("rb") as file:
            digest = hashlib.file_digest(
                file, lambda: hashlib.new(self.algorithm, usedforsecurity=False)
            )
        return digest.hexdigest() == self.checksum


class Download:
    """An archive that someone has put in the data set's folder is used, and left there."""

    def __init__(self, source: Published, text: str) -> None:
        self._source, self.archive = source, Archive.parse(text, source.mirror)
        self._state = source.place / STATE
        self._receipt = self._state / f"{self.archive.name}.json"

    def is_done(self) -> bool:
        """Whether all that the archive held is still there."""
        try:
            receipt = json.loads(self._receipt.read_bytes())
            is_this_one, files = receipt["checksum"] == self.archive.checksum, receipt["files"]
        except OSError, ValueError, KeyError, TypeError:
            return False
        return is_this_one and all((self._source.place / file).exists() for file in files)

    def run(self, progress: Progress = no_progress) -> None:
        archive, root = self.archive, self._source.place
        self._state.mkdir(parents=True, exist_ok=True)
        partial, given = self._state / f"{archive.name}.part", root / archive.name
        if given.is_file():
            require(
                archive.matches(given),
                f"{given} does not have the publisher's checksum. Move it away, and run again.",
            )
        else:
            _fetch(archive, partial, progress)
        files = self._install(given if given.is_file() else partial)
        receipt = {"format": FORMAT, "checksum": archive.checksum, "files": files}
        write_text(self._receipt, to_json(receipt))
        partial.unlink(missing_ok=True)

    def _install(self, file: Path) -> list[str]:
        """Unpacks aside and then moves each file in, so that none is ever seen half written."""
        source, scratch = self._source, self._state / f"{self.archive.name}.unpacking"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            if _ARCHIVE.fullmatch(self.archive.name):
                _unpack(file, scratch)
            else:
                shutil.copyfile(file, scratch / self.archive.name)
            top, home = source.unpacked(scratch)
            placed = []
            for path in sorted(path for path in top.rglob("*") if path.is_file()):
                target = home / path.relative_to(top)
                if not target.exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(path, target)
                placed.append(target.relative_to(source.place).as_posix())
            return placed
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _fetch(archive: Archive, partial: Path, progress: Progress) -> None:
    """Adds to what an earlier run received. If that was damaged, it starts over, once."""
    for is_resumed in (partial.exists(), False):
        if is_resumed and archive.matches(partial):
            return
        _receive(archive, partial, progress)
        if archive.matches(partial):
            return
        partial.unlink()
        if not is_resumed:
            break
    raise InputError(
        f"what {archive.url} sent does not have the publisher's checksum, and was discarded.\n"
        + _other_ways(archive, partial)
    )


def _receive(archive: Archive, partial: Path, progress: Progress) -> None:
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"User-Agent": "vocrec"} | ({"Range": f"bytes={have}-"} if have else {})
    request = urllib.request.Request(archive.url, headers=headers)
    try:
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            chunks = -(-(response.length or 0) // CHUNK)
            mode = "ab" if response.status == http.HTTPStatus.PARTIAL_CONTENT else "wb"
            with partial.open(mode) as file, progress(archive.name, chunks, "MB") as tick:
                while chunk := response.read(CHUNK):
                    file.write(chunk)
                    tick()
            if response.length:
                raise ConnectionError("the connection closed early")
    except (OSError, http.client.HTTPException) as error:
        if getattr(error, "code", None) == http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE and have:
            return  # there is no more to get
        raise InputError(
            f"{archive.url} could not be downloaded: {getattr(error, 'reason', error)}.\n"
            f"Run the same command to resume. {_other_ways(archive, partial)}"
        ) from error


def _other_ways(archive: Archive, partial: Path) -> str:
    return f"You can also put {archive.name} in {partial.parents[1]}, or set dataset.mirror=URL."


def _unpack(file: Path, folder: Path, *, nested: bool = True) -> None:
    """Takes only plain files, and refuses any whose path leads out of the folder."""
    try:
        for name, content in _members(file):
            path = PurePosixPath(name)
            is_inside = not path.is_absolute() and ".." not in path.parts
            require(is_inside, f"{file} cannot be unpacked: {name} lies outside it")
            if not any(map(is_clutter, path.parts)):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                with (folder / path).open("wb") as target:
                    shutil.copyfileobj(content, target)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise InputError(f"{file} cannot be unpacked: {error}") from error
    for inner in sorted(folder.rglob("*")) if nested else []:
        if _ARCHIVE.fullmatch(inner.name):
            _unpack(inner, folder, nested=False)
            inner.unlink()


def _members(file: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if tarfile.is_tarfile(file):
        with tarfile.open(file) as archive:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    yield member.name, content
    else:
        with zipfile.ZipFile(file) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    yield entry.filename, zipped.open(entry)

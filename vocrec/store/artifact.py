"""An artifact is a folder of shards with a manifest: workdir/<stage>/<name>-<key>."""

import json
import os
import platform
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from vocrec.files import TEMPORARY_NAME, replacing, to_json, total_size, write_text
from vocrec.parallel import Progress
from vocrec.simd import INSTRUCTION_SET
from vocrec.store.keys import digest, value_key
from vocrec.store.locks import locked
from vocrec.store.shards import FORMAT, DamagedShardError, Shard, check_format, write_shard

MANIFEST = "manifest.json"
WHOLE = "whole.h5"
LOCK = ".lock"
SHARD_NAME = re.compile(r"([0-9a-f]{24}|whole)\.h5")


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """None unless vocrec wrote a manifest for this very folder."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        found, description = manifest["format"], manifest["node"]
        if folder.parts[-2:] != _place(description).parts:
            return None
    except OSError, ValueError, KeyError, TypeError:
        return None
    check_format(found, folder)
    return manifest


def _place(description: Mapping[str, Any]) -> Path:
    return Path(description["stage"], f"{description['name']}-{digest(description)}")


@cache
def _versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("vocrec", "numpy", "pillow", "h5py")}
    return {**packages, "python": platform.python_version(), "kernels": INSTRUCTION_SET}


def shards_in(folder: Path) -> list[Path]:
    return _files(folder, SHARD_NAME)


def _files(folder: Path, pattern: re.Pattern[str]) -> list[Path]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return [folder / name for name in sorted(os.listdir(folder)) if pattern.fullmatch(name)]  # noqa: PTH208
    return []


class Artifact:
    """Creates nothing on disk until it is built."""

    def __init__(self, workdir: Path, description: Mapping[str, Any]) -> None:
        self.description = description
        self.folder = workdir / _place(description)
        self._index: dict[str, tuple[Shard, int]] = {}
        self._seen: set[str] = set()
        self._is_known = False

    @property
    def index(self) -> Mapping[str, tuple[Shard, int]]:
        """For each item held, its shard and its position there."""
        if not self._is_known:
            self._refresh()
        return self._index

    def _refresh(self) -> None:
        """A shard that does not open counts as missing, and so is rebuilt."""
        shards = []
        for path in shards_in(self.folder):
            if path.name not in self._seen:
                with suppress(DamagedShardError):
                    shards.append(Shard.at(path))
        self.take_in(shards)

    def take_in(self, shards: Iterable[Shard]) -> None:
        """Told of shards before its `index` is first used, it does not look for others."""
        for shard in shards:
            self._index.update({item: (shard, place) for place, item in enumerate(shard.items)})
            self._seen.add(shard.path.name)
        self._is_known = True

    def shards_of(self, items: Iterable[str]) -> list[Shard]:
        found = (self.index[item][0] for item in items if item in self.index)
        return list({shard.path: shard for shard in found}.values())

    def read(self, item: str, kind: type) -> Any:
        shard, position = self.index[item]
        return shard.read(position, kind)

    def size(self) -> int:
        return total_size(shards_in(self.folder))

    @contextmanager
    def building(self, progress: Progress) -> Iterator[None]:
        """Waits for any other run that is building it, and clears what a killed one has left."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.folder / LOCK, self.description["stage"], progress) as is_alone:
            for path in _files(self.folder, TEMPORARY_NAME) if is_alone else ():
                path.unlink(missing_ok=True)
            self._claim()
            self._refresh()
            yield

    def add(self, values: Mapping[str, Any]) -> Shard:
        """Stores the values of some images, by digest, as one shard."""
        path = self.folder / f"{digest(list(values))}.h5"
        self._claim()
        with replacing(path) as temporary:
            write_shard(temporary, values)
        shard = Shard.at(path)
        if self._is_known:
            self.take_in([shard])
        return shard

    def add_whole(self, value: Any) -> None:
        """Stores the one value, unless another run just has: what follows is keyed by it."""
        path = self.folder / WHOLE
        with replacing(path, unless=self._has_arrived) as temporary:
            write_shard(temporary, {value_key(value): value})
        self.take_in([Shard.at(path)])

    def _has_arrived(self) -> bool:
        self._refresh()
        return bool(self._index)

    def _claim(self) -> None:
        if not read_manifest(self.folder):
            self._write_manifest([])

    def record(self, items: int, seconds: float, threads: int) -> None:
        """Adds a finished build to the manifest."""
        build = {"items": items, "seconds": round(seconds, 3), "threads": threads}
        self._write_manifest([*self._builds(), {**build, "versions": _versions()}])

    def seconds_an_item(self) -> float:
        """By the clock, over the builds that finished."""
        builds = self._builds()
        return sum(each["seconds"] for each in builds) / (
            sum(each["items"] for each in builds) or 1
        )

    def _builds(self) -> list[dict[str, Any]]:
        return (read_manifest(self.folder) or {}).get("builds", [])

    def _write_manifest(self, builds: list[dict[str, Any]]) -> None:
        manifest = {"format": FORMAT, "node": self.description, "builds": builds}
        write_text(self.folder / MANIFEST, to_json(manifest))

    def mark_used(self) -> None:
        with suppress(OSError):  # reading needs no right to write
            if self.index:
                self._claim()  # mends a damaged manifest, without which prune would pass us by
            os.utime(self.folder / MANIFEST)

    def last_used(self) -> float:
        try:
            return (self.folder / MANIFEST).stat().st_mtime
        except FileNotFoundError:  # the steps of a fit that has just finished
            return time.time()

    def own_files(self) -> list[Path]:
        """What vocrec wrote here. The manifest is last, so that removal can be interrupted."""
        others = [*_files(self.folder, TEMPORARY_NAME), *self.folder.glob(LOCK)]
        return [*shards_in(self.folder), *others, self.folder / MANIFEST]

    def remove(self) -> None:
        for path in self.own_files():
            path.unlink(missing_ok=True)
        with suppress(OSError):  # the folder stays if someone else's file is in it
            self.folder.rmdir()

"""An artifact is a folder of shards with a manifest: workdir/<stage>/<name>-<key>."""

import json
import os
import platform
import re
from collections.abc import Mapping
from contextlib import closing, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from vocrec.files import TEMPORARY_NAME, replacing, temporary_beside, to_json, write_text
from vocrec.simd import INSTRUCTION_SET
from vocrec.store.keys import digest, fingerprint
from vocrec.store.shards import FORMAT, Shard, check_format, flatten, write_shard

MANIFEST = "manifest.json"
WHOLE = "whole.h5"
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


class Artifact:
    """Creates nothing on disk until it is given something to hold."""

    def __init__(self, workdir: Path, description: Mapping[str, Any]) -> None:
        self.description = description
        self.folder = workdir / _place(description)
        #: For each item held, its shard and its position there.
        self.index: dict[str, tuple[Path, int]] = {}
        self._seen: set[Path] = set()

    def refresh(self) -> None:
        """Takes in new shards. One that does not open counts as missing, and so is rebuilt."""
        for path in self.shards():
            if path not in self._seen:
                with suppress(OSError, KeyError), closing(Shard(path)) as shard:
                    self._take_in(path, shard.items())

    def _take_in(self, path: Path, items: list[str]) -> None:
        self._seen.add(path)
        self.index.update({item: (path, position) for position, item in enumerate(items)})

    def shards(self) -> list[Path]:
        return sorted(path for path in self.folder.glob("*.h5") if SHARD_NAME.fullmatch(path.name))

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.shards())

    def add(self, values: Mapping[str, Any]) -> None:
        """Stores the values of some images, by digest, as one shard."""
        path = self.folder / f"{digest(list(values))}.h5"
        self._claim()
        with replacing(path) as temporary:
            write_shard(temporary, values)
        self._take_in(path, list(values))

    def add_whole(self, value: Any) -> None:
        """Stores the one value, unless another run just has: what follows is keyed by it."""
        self._claim()
        path = self.folder / WHOLE
        temporary = temporary_beside(path)
        try:
            write_shard(temporary, {fingerprint(flatten(value)): value})
            self.refresh()
            if not self.index:
                temporary.replace(path)
                self.refresh()
        finally:
            temporary.unlink(missing_ok=True)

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
        return (self.folder / MANIFEST).stat().st_mtime

    def own_files(self) -> list[Path]:
        """What vocrec wrote here. The manifest is last, so that removal can be interrupted."""
        leftovers = [p for p in self.folder.iterdir() if TEMPORARY_NAME.fullmatch(p.name)]
        return [*self.shards(), *leftovers, self.folder / MANIFEST]

    def remove(self) -> None:
        for path in self.own_files():
            path.unlink(missing_ok=True)
        with suppress(OSError):  # the folder stays if someone else's file is in it
            self.folder.rmdir()

"""The patch tokens of DINOv2 (Oquab et al. 2023), as points."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from PIL import Image

from vocrec.arrays import ByteArray
from vocrec.errors import InputError, require
from vocrec.features.checkpoint import Checkpoint, downloaded, is_folder, require_deep
from vocrec.features.points import Tokens
from vocrec.parallel import built_once
from vocrec.simd.halves import as_halves

if TYPE_CHECKING:
    from vocrec.features.network import Network

MOST_SIDE = 2048
#: Of a field that says where something is. A model file has it, and a key has not.
ADDRESS = {"address": True}


@dataclass(frozen=True)
class Dinov2:
    """It is known by `checksum`, so the same weights are the same feature wherever they lie."""

    model: str = field(default="facebook/dinov2-small", compare=False, metadata=ADDRESS)
    revision: str | None = field(default=None, compare=False, metadata=ADDRESS)
    checksum: str | None = None  # it is filled in; if it is given, the files must have it
    side: int = 448  # the image's longer side, as the network sees it
    device: str = field(default="auto", compare=False)

    mode: ClassVar[str] = "RGB"

    def __post_init__(self) -> None:
        require(1 <= self.side <= MOST_SIDE, f"side must be from 1 to {MOST_SIDE:,}")
        if self.checksum:  # as in a model file, which opens without the network
            return
        folder, pinned = self.checkpoint.folder, {"checksum": self.checkpoint.checksum}
        pinned |= {"model": str(folder)} if is_folder(self.model) else {"revision": folder.name}
        vars(self).update(pinned)

    def __str__(self) -> str:
        commit = f" at {self.revision}" if self.revision else ""
        return f"{self.model}{commit}, with the checksum {self.checksum}"

    @cached_property
    def checkpoint(self) -> Checkpoint:
        require_deep()
        try:
            found = Checkpoint.read(self._folder())
            require(
                self.checksum in (None, found.checksum),
                "it has other weights than those that the model was trained with.",
            )
        except InputError as error:
            way_out = " Say where its network is now, with network=DIR." * bool(self.checksum)
            raise InputError(f"model={self.model}: {error}{way_out}") from error
        return found

    @property
    def dimensions(self) -> int:
        return self.checkpoint.width

    def __call__(self, image: ByteArray) -> Tokens:
        """All of the image is stretched over whole patches, so that none of it is cut off."""
        height, width = image.shape[:2]
        (columns, rows), patch = self._grid(width, height), self.checkpoint.patch
        size = columns * patch, rows * patch
        pixels = np.asarray(Image.fromarray(image).resize(size, Image.Resampling.BICUBIC))
        tokens = _network((self.checkpoint, self.device))(pixels)
        require(
            abs(tokens).max() <= np.finfo(np.float16).max,
            f"{self.model} gives values that are too large, or are no numbers.",
        )
        tokens = as_halves(tokens.ravel()).reshape(tokens.shape)
        y, x = np.indices((rows, columns)).reshape(2, -1) + 0.5
        centres = np.column_stack([x * width / columns, y * height / rows]) - 0.5
        patches = tokens[-len(centres) :]  # any registers come before them
        return Tokens(centres.astype(np.float32), patches, (width, height), tokens[0])

    def most_points(self, width: int, height: int) -> int:
        columns, rows = self._grid(width, height)
        return columns * rows

    def operations(self, points: int) -> float:
        return (
            self.checkpoint.layers * points * self.dimensions * (24 * self.dimensions + 4 * points)
        )

    def at(self, address: str) -> Dinov2:
        return self if address == self.model else replace(self, model=address, revision=None)

    def _grid(self, width: int, height: int) -> tuple[int, int]:
        patches = self.side / self.checkpoint.patch / max(width, height)
        return max(1, round(width * patches)), max(1, round(height * patches))

    def _folder(self) -> Path:
        if not is_folder(self.model):
            return downloaded(self.model, self.revision)
        folder = Path(self.model).expanduser().resolve()
        require(folder.is_dir(), "there is no such folder.")
        require(not self.revision, "a folder has no revision. Leave that out.")
        return folder


@built_once
def _network(which: tuple[Checkpoint, str]) -> Network:
    from vocrec.features.network import Network  # it takes seconds, and a cached run never needs it

    return Network(*which)

"""The images that someone asks a model about: files, folders, globs, arrays and Pillow images."""

import glob
import io
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from vocrec.arrays import Array
from vocrec.datasets.pictures import ImageFile, ImageInMemory, Picture
from vocrec.datasets.tree import files_below, is_clutter, is_image
from vocrec.features.images import BadImageError

type OneImage = str | os.PathLike[str] | Image.Image | Array
type AnyImages = OneImage | Iterable[OneImage]


def listed(images: AnyImages) -> list[OneImage]:
    """One entry for each image. A path that names nothing stays, to be reported with the rest."""
    if isinstance(images, str | os.PathLike):
        return list(_expanded(os.path.expanduser(images)))  # noqa: PTH111  (a glob is no Path)
    if not isinstance(images, Iterable) or _is_one(images):
        return [images]  # type: ignore[list-item]
    return [each for entry in images for each in listed(entry)]


def as_picture(image: OneImage) -> Picture:
    if isinstance(image, str | os.PathLike):
        return ImageFile.of(Path(image))
    if not isinstance(image, Image.Image | np.ndarray):
        kind = type(image).__name__
        raise BadImageError(f"expected a path, an array or a Pillow image, not {kind}")
    return ImageInMemory.of(image)


def _is_one(images: object) -> bool:
    """Three planes could be one colour image or three grey ones. Taken as one, they are refused."""
    if not isinstance(images, np.ndarray) or images.dtype.kind in "OSU":
        return isinstance(images, bytes | io.IOBase)
    return images.ndim < 3 or (images.ndim == 3 and (images.shape[2] <= 4 or len(images) == 3))


def _expanded(name: str) -> list[str]:
    """A name that exists is taken as it is, even with a glob's marks in it."""
    path = Path(name)
    if name and path.is_dir():
        return [str(path / file) for file in files_below(path) if is_image(file)]
    if path.exists() or not glob.has_magic(name):
        return [name]
    # Only what follows the folders that exist is a pattern: photos [old]/*.jpg works.
    folder = next(parent for parent in path.parents if parent.is_dir())
    found = sorted(glob.glob(str(path.relative_to(folder)), root_dir=folder, recursive=True))  # noqa: PTH207
    wanted = (match for match in found if not any(map(is_clutter, Path(match).parts)))
    files = (file for match in wanted for file in _matched(folder / match))
    return list(dict.fromkeys(files)) or [name]


def _matched(path: Path) -> list[str]:
    return _expanded(str(path)) if path.is_dir() or is_image(path) else []

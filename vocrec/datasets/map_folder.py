"""A folder with a mask or a heat map for each image, which bears that image's name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from vocrec.arrays import FloatArray
from vocrec.datasets.map_file import ARRAY_SUFFIX, read_map
from vocrec.datasets.names import class_key
from vocrec.datasets.pictures import ImageFile, Mirrored, Picture, content_hash
from vocrec.datasets.tree import entries, files_below, is_image
from vocrec.errors import bullets, count, require
from vocrec.features.images import BadImageError

#: What may follow an image's name in that of its map.
MARK = re.compile(r"[ ._-](mask|map|heat[ _-]?map|saliency|seg|segmentation|alpha|label|gt)$")
MOST_NAMED = 10


class MapFolder:
    """The subfolders that a map lies in must be among those of its image, in the same order."""

    def __init__(self, root: Path) -> None:
        require(
            root.is_dir(),
            f"the maps' folder {root} {'is a file' if root.exists() else 'does not exist'}.",
        )
        self.root = root
        self._owners: dict[Path, Picture] = {}

    def of_class(self, name: str) -> MapFolder:
        require(
            class_key(name) in self._subfolders,
            f"{self.root} has no subfolder for class '{name}', which side.per_class=true needs.",
        )
        return self._subfolders[class_key(name)]

    def read(self, image: Picture) -> FloatArray:
        if isinstance(image, Mirrored):
            return self.read(image.original)[:, ::-1]
        path = self._find(image)
        try:
            return read_map(path, image.size)
        except BadImageError as error:
            raise BadImageError(f"its map {path}: {error}") from error

    def contents(self, images: Sequence[Picture]) -> list[tuple[str, str]]:
        """Hashes of each image and of its map. All must have one that is theirs alone."""
        hashes, problems = [], []
        for image in images:
            try:
                hashes.append((image.digest, content_hash(self._find(image))))
            except BadImageError as error:
                problems.append(f"{image}: {error}")
        require(
            not problems,
            f"{count(len(problems), 'image')} without a map of their own:\n"
            f"{bullets(problems[:MOST_NAMED])}\n"
            "The map of cat/1.jpg is 1.png or cat/1.png, in a folder outside the data set. For a "
            "subfolder of maps for each class, set side.per_class=true.",
        )
        return hashes

    def _find(self, image: Picture) -> Path:
        if not isinstance(image, ImageFile):
            raise BadImageError("its map is found by its file's name, and it has none")
        *folders, name = map(_key, image.path.absolute().parts)
        fitting: dict[tuple[bool, int], list[Path]] = defaultdict(list)
        for is_whole, stem in enumerate((PurePosixPath(name).stem, name)):
            for file, own in self._named.get(stem, ()):
                remaining = iter(folders)
                if all(each in remaining for each in own) and not image.path.samefile(file):
                    fitting[bool(is_whole), len(own)].append(file)
        if not fitting:
            raise BadImageError(f"no map of its name is in {self.root}")
        first, *others = fitting[max(fitting)]
        if others:
            raise BadImageError(f"both {first} and {others[0]} could be its map")
        if self._owners.setdefault(first, image) != image:
            raise BadImageError(f"{first} would also be the map of {self._owners[first]}")
        return first

    @cached_property
    def _named(self) -> dict[str, list[tuple[Path, list[str]]]]:
        """By the name of an image: the files that could be its map, each with its subfolders."""
        named = defaultdict(list)
        for file in files_below(self.root):
            if is_image(file) or file.lower().endswith(ARRAY_SUFFIX):
                *folders, name = map(_key, file.split("/"))
                for stem in _stems(name):
                    named[stem].append((self.root / file, folders))
        return named

    @cached_property
    def _subfolders(self) -> dict[str, MapFolder]:
        folders = filter(Path.is_dir, entries(self.root))
        return {class_key(unquote(folder.name)): MapFolder(folder) for folder in folders}


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", unquote(name)).casefold()


def _stems(name: str) -> Iterator[str]:
    yield (stem := PurePosixPath(name).stem)
    if MARK.search(stem):
        yield MARK.sub("", stem)

"""`side=folder`: a user's own masks or heat maps."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from vocrec.datasets.map_folder import MapFolder
from vocrec.datasets.pictures import Picture
from vocrec.errors import require
from vocrec.stages.graph import Graph
from vocrec.stages.side import Guide, Maps, SideMaps, SideSource
from vocrec.store.keys import digest
from vocrec.store.nodes import Cost, Images, Lookup, Storage


@dataclass(frozen=True, eq=False)
class OwnMaps(SideMaps):
    label: str | None  # the class, if each has a subfolder
    content: str  # a hash of the maps of the images that it serves
    folder: MapFolder | None = field(default=None, compare=False)

    name = "own-maps"
    storage = Storage.NEVER

    def compute(self, image: Picture, get: Lookup) -> Maps:
        return Maps.of(self._own.read(image)[None])

    def for_other(self, images: Images) -> OwnMaps:
        return replace(self, content=digest(self._own.contents(images) if images else []))

    def reading(self, folder: MapFolder) -> OwnMaps:
        return replace(self, folder=folder)

    def cost(self, image: Picture) -> Cost:
        return Cost(seconds=1e-3)

    @property
    def _own(self) -> MapFolder:
        assert self.folder
        return self.folder.of_class(self.label) if self.label else self.folder


@dataclass(frozen=True)
class Folder(SideSource):
    root: str | None = field(default=None, compare=False)
    per_class: bool = False  # whether each class has a subfolder with a map of every image

    @property
    def places(self) -> list[str | None]:
        return [self.root]

    def guides(self, graph: Graph) -> list[Guide]:
        require(self.root, "side=folder needs side.root=DIR, the folder of masks or heat maps.")
        folder = MapFolder(Path(str(self.root)).expanduser())
        labels = graph.classes if self.per_class else [None]
        nodes = (OwnMaps(label, "", folder) for label in labels)
        return [Guide(node.for_other(graph.train.images)) for node in nodes]

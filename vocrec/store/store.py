"""Finds the artifact of a node."""

from functools import cache
from pathlib import Path
from typing import Any

from vocrec.store.artifact import Artifact, read_manifest
from vocrec.store.keys import describe, digest, value_key
from vocrec.store.nodes import Given, ImageNode, Images, Node, SetNode


class Store:
    def __init__(self, workdir: Path) -> None:
        self.workdir = workdir
        self._artifacts: dict[Node[Any], Artifact] = {}
        self._by_folder: dict[Path, Artifact] = {}  # equal nodes share one
        self._key_of_given = cache(lambda node: value_key(node.value))

    def find(self, node: Node[Any]) -> Artifact | None:
        """None while a fitted input is missing, since the key includes that input's content.

        A vocabulary that is refitted on another processor can come out differently. Keying by
        content means that codes made with the old one are never mixed with it.
        """
        if node not in self._artifacts:
            if not all(map(self._identify, node.inputs)):
                return None
            artifact = Artifact(self.workdir, describe(node, self._identify))
            self._artifacts[node] = self._by_folder.setdefault(artifact.folder, artifact)
        return self._artifacts[node]

    def __getitem__(self, node: Node[Any]) -> Artifact:
        artifact = self.find(node)
        assert artifact, f"the fitted inputs of {node.name} have not been built"
        return artifact

    def _identify(self, node: Node[Any]) -> str | None:
        if isinstance(node, Given):
            return self._key_of_given(node)
        artifact = self.find(node)
        if isinstance(node, SetNode):
            return next(iter(artifact.index), None) if artifact else None
        return digest(artifact.description) if artifact else None

    def has(self, node: SetNode[Any]) -> bool:
        return self._identify(node) is not None

    def missing(self, node: ImageNode[Any], images: Images) -> Images:
        """Those without a stored value. Of images with the same bytes, one stands for all."""
        artifact = self.find(node)
        held = artifact.index if artifact else {}
        return tuple(dict.fromkeys(image for image in images if image.digest not in held))

    def inventory(self) -> list[Artifact]:
        manifests = map(read_manifest, sorted(self.workdir.glob("*/*/")))
        return [Artifact(self.workdir, manifest["node"]) for manifest in manifests if manifest]

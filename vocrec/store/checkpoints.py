"""The steps of a long fit. They are an artifact beside the fit's own, until that is whole."""

from contextlib import suppress

from vocrec.store.artifact import Artifact
from vocrec.store.reading import Reader


class StoredCheckpoints:
    def __init__(self, fit: Artifact) -> None:
        description = {**fit.description, "name": f"{fit.description['name']}-steps"}
        self._artifact = Artifact(fit.folder.parents[1], description)
        self._artifact.refresh()

    def load[Value](self, name: str, kind: type[Value]) -> Value | None:
        with suppress(KeyError, OSError), Reader() as reader:  # another run may have cleared them
            return reader.read(self._artifact, name, kind)
        return None

    def save(self, name: str, value: object) -> None:
        self._artifact.add({name: value})

    def clear(self) -> None:
        with suppress(FileNotFoundError):
            self._artifact.remove()

"""Reads every file that a run needs before its work, and gathers all that is wrong."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import batched
from pathlib import Path
from types import MappingProxyType

from vocrec.datasets.examples import Split
from vocrec.datasets.pictures import Sighting
from vocrec.datasets.source import Source
from vocrec.datasets.stamps import stamp
from vocrec.errors import bullets, count
from vocrec.features.images import BadImageError
from vocrec.parallel import SERIAL, Progress, Workers, no_progress

#: An interruption loses the check of so many files at most.
BATCH = 4096


class Inspector:
    """`known` has the files that decoded in earlier runs, by their stamps. They are not read.

    `keep` is given what to add to those.
    """

    def __init__(
        self,
        source: Source,
        known: Mapping[int, Sighting] = MappingProxyType({}),
        workers: Workers = SERIAL,
        progress: Progress = no_progress,
        keep: Callable[[Mapping[int, Sighting]], None] | None = None,
    ) -> None:
        self._source, self._known, self._workers, self._progress = source, known, workers, progress
        self._sound = {each.content for each in known.values()}
        self._files: dict[Path, Sighting | str] = {}
        self._keep = keep
        #: For each example that cannot be used, by its id: each "file: cause".
        self.bad: dict[str, list[str]] = {}
        #: By name, the splits of which no image was found.
        self.absent: dict[str, Split] = {}
        #: Whole messages, about what no skipping can put right.
        self.conflicts: list[str] = []

    def admit(self, split: Split) -> Split:
        """The examples that can be used, with their images."""
        self._read([example.path for example in split.examples if not example.lost])
        outcomes = [example.lost or self._files[example.path] for example in split.examples]
        if all(not e.fault and (e.lost or not e.path.exists()) for e in split.examples):
            if self.absent.setdefault(split.name, split) is split:  # once, however many trials
                self.conflicts.append(
                    f"{self._source.root} has no images for split '{split.name}' ({len(split):,} "
                    f"listed, 0 found). The first: {outcomes[0]}\n{self._source.how_to_obtain()}"
                )
            return split.where([False] * len(split))
        kept = self._sift(split, [each if isinstance(each, str) else None for each in outcomes])
        seen = ((self._files[example.path], example) for example in kept.examples)
        images = (own.image(e.path, e.size) for own, e in seen if isinstance(own, Sighting))
        return replace(kept, images=tuple(images))

    def admit_labels(self, split: Split) -> Split:
        """The examples whose labels can be used. No image is looked for."""
        return self._sift(split, [None] * len(split))

    def causes(self) -> list[str]:
        return sorted({cause for causes in self.bad.values() for cause in causes})

    def refusal(self) -> str | None:
        """Why the run cannot go on, if it cannot."""
        messages = list(dict.fromkeys(self.conflicts))
        if self.bad and (messages or not self._source.skip_bad):
            messages.append(
                f"{count(len(self.bad), 'image')} cannot be used:\n{bullets(self.causes())}\n"
                "Repair or remove these, or go on without them: dataset.skip_bad=true"
            )
        return "\n".join(messages) or None

    def _sift(self, split: Split, image_faults: list[str | None]) -> Split:
        causes = [
            [cause for cause in (example.fault, image_fault) if cause]
            for example, image_fault in zip(split.examples, image_faults, strict=True)
        ]
        self.bad |= {name: found for name, found in zip(split.ids, causes, strict=True) if found}
        if all(causes):
            self.conflicts.append(f"split '{split.name}' has no image that can be used.")
        return split.where(not found for found in causes)

    def _read(self, paths: list[Path]) -> None:
        stamps = {path: stamp(path) for path in paths if path not in self._files}
        known = self._known
        self._files |= {path: known[key] for path, key in stamps.items() if key and key in known}
        new = [path for path in stamps if path not in self._files]
        with self._progress("check", len(new), "image") as tick:
            for batch in batched(new, BATCH, strict=False):
                learned = {}
                for path, found in zip(batch, self._workers.map(self._attempt, batch), strict=True):
                    self._files[path] = found
                    if isinstance(found, Sighting):
                        # Of a file without a stamp, it is still worth knowing that it decodes.
                        learned[stamps[path] or int(found.content[:16], 16)] = found
                    tick()
                if self._keep:
                    self._keep({key: own for key, own in learned.items() if key not in known})

    def _attempt(self, path: Path) -> Sighting | str:
        try:
            sighting = Sighting.of(path)
            if sighting.content not in self._sound:
                sighting.image(path, None).verify()
        except BadImageError as error:
            return f"{path}: {error}"
        return sighting

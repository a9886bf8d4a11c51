"""Reads every file that a run needs before its work, and gathers all that is wrong."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from vocrec.datasets.examples import Example, Split
from vocrec.datasets.pictures import ImageFile
from vocrec.datasets.source import Source
from vocrec.errors import bullets, count
from vocrec.features.images import BadImageError
from vocrec.parallel import SERIAL, Progress, Workers, no_progress

type _Request = tuple[Path, tuple[int, int] | None]


class Inspector:
    """`sound` has the hashes of images that are known to decode, which saves doing it again."""

    def __init__(
        self,
        source: Source,
        sound: Collection[str] = (),
        workers: Workers = SERIAL,
        progress: Progress = no_progress,
    ) -> None:
        self._source, self._sound, self._workers, self._progress = source, sound, workers, progress
        self._files: dict[_Request, ImageFile | str] = {}
        #: For each example that cannot be used, by its id: each "file: cause".
        self.bad: dict[str, list[str]] = {}
        #: By name, the splits of which no image was found.
        self.absent: dict[str, Split] = {}
        #: Whole messages, about what no skipping can put right.
        self.conflicts: list[str] = []

    def admit(self, split: Split) -> Split:
        """The examples that can be used, with their images."""
        self._read([_request(example) for example in split.examples if not example.lost])
        outcomes = [example.lost or self._files[_request(example)] for example in split.examples]
        if all(not e.fault and (e.lost or not e.path.exists()) for e in split.examples):
            if self.absent.setdefault(split.name, split) is split:  # once, however many trials
                self.conflicts.append(
                    f"{self._source.root} has no images for split '{split.name}' ({len(split):,} "
                    f"listed, 0 found). The first: {outcomes[0]}\n{self._source.how_to_obtain()}"
                )
            return split.where([False] * len(split))
        kept = self._sift(split, [each if isinstance(each, str) else None for each in outcomes])
        files = (self._files[_request(example)] for example in kept.examples)
        return replace(kept, images=tuple(file for file in files if isinstance(file, ImageFile)))

    def admit_labels(self, split: Split) -> Split:
        """The examples whose labels can be used. No image is looked for."""
        return self._sift(split, [None] * len(split))

    def newly_sound(self) -> set[str]:
        files = (file for file in self._files.values() if isinstance(file, ImageFile))
        return {file.content for file in files if file.content not in self._sound}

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

    def _read(self, requests: list[_Request]) -> None:
        new = [request for request in dict.fromkeys(requests) if request not in self._files]
        with self._progress("check", len(new), "image") as tick:
            for request, outcome in zip(new, self._workers.map(self._attempt, new), strict=True):
                self._files[request] = outcome
                tick()

    def _attempt(self, request: _Request) -> ImageFile | str:
        try:
            image = ImageFile.of(*request)
            if image.content not in self._sound:
                image.verify()
        except BadImageError as error:
            return f"{request[0]}: {error}"
        return image


def _request(example: Example) -> _Request:
    return example.path, example.size

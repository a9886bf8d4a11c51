"""The rounds of a part model's training, and the images that each mines for negatives."""

from dataclasses import dataclass, replace
from typing import Self

#: A round is solved again after so many images, then after twice as many, up to the most.
FIRST_BATCH, MOST_BATCH = 24, 400
#: So many rounds at the end share all the images between them.
THOROUGH = 3


@dataclass(frozen=True)
class Schedule:
    roots: int  # rounds with roots alone, after the one on warped objects
    rounds: int  # that follow, with any parts
    images: int  # that a round mines, at least

    def __len__(self) -> int:
        return 1 + self.roots + self.rounds

    @property
    def first_with_parts(self) -> int:
        return 1 + self.roots

    def halved(self) -> Self:
        return replace(self, roots=-(-self.roots // 2), rounds=-(-self.rounds // 2))

    def count(self, number: int, total: int) -> int:
        """How many of `total` images that round mines."""
        last = min(THOROUGH, self.rounds)
        share = -(-total // last) if number >= len(self) - last else 0
        return min(total, max(self.images, share)) if number else 0

    def batches(self, number: int, images: list[int]) -> list[list[int]]:
        """Each round goes on where the one before it stopped."""
        start = sum(self.count(each, len(images)) for each in range(number)) % len(images)
        images = (images[start:] + images[:start])[: self.count(number, len(images))]
        batches, size = [], FIRST_BATCH if len(images) <= 2 * MOST_BATCH else 4 * FIRST_BATCH
        while len(images) >= 2 * size:
            batches.append(images[:size])
            images, size = images[size:], min(2 * size, MOST_BATCH)
        return [*batches, images]

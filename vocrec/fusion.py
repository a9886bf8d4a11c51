"""Several features, or several codings, used together."""

import math
from dataclasses import dataclass

from vocrec.errors import require


@dataclass(frozen=True)
class Fusion[Method]:
    """Each part makes a normalised vector of its own, and their kernels are averaged.

    `weights` has one for each part, or is empty for equal ones.
    """

    parts: tuple[Method, ...]
    weights: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        require(self.parts, "use must name at least one part")
        require(
            len(self.weights) in (0, len(self.parts))
            and all(0 < weight < math.inf for weight in self.weights),
            f"weights must list {len(self.parts)} positive numbers, one for each part, or none",
        )


def shares[Method](method: Method | Fusion[Method]) -> list[tuple[Method, float]]:
    """Each part, with its share of the kernel. A method that is no fusion is its only part."""
    if not isinstance(method, Fusion):
        return [(method, 1.0)]
    weights = method.weights or (1.0,) * len(method.parts)
    return [(p, weight / sum(weights)) for p, weight in zip(method.parts, weights, strict=True)]


def parts[Method](method: Method | Fusion[Method]) -> list[Method]:
    return [part for part, _ in shares(method)]


def is_method(value: object) -> bool:
    """One object of settings, and not its class, its name or a fusion."""
    return callable(value) and not isinstance(value, type)

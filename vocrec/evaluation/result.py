"""The outcome of an evaluation: a value for each class, and their mean."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

from vocrec.errors import require
from vocrec.evaluation.precision import AveragePrecision

AP_RULES = {"11point": "eleven_point", "area": "area"}


@dataclass(frozen=True)
class Metric:
    name: str
    per_class: Mapping[str, float | None]  # None for a class that cannot be scored

    def __post_init__(self) -> None:
        require(self.covered, "no class can be scored: none has both scores and a positive example")

    @property
    def covered(self) -> list[float]:
        return [value for value in self.per_class.values() if value is not None]

    @property
    def value(self) -> float:
        return fmean(self.covered)


def ap_metrics(per_class: Mapping[str, AveragePrecision | None], rule: str) -> list[Metric]:
    """AP under both rules, starting with `rule`."""
    return [
        Metric(
            f"map_{name}",
            {key: getattr(ap, AP_RULES[name]) if ap else None for key, ap in per_class.items()},
        )
        for name in sorted(AP_RULES, key=lambda name: name != rule)
    ]

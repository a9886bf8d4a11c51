"""What a command has to say when it is done, as a table and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from vocrec.evaluation.result import Metric
from vocrec.report import FORMAT
from vocrec.report.tables import percent, text_table

#: The details that are places to look, and so are printed.
PLACES = ("results", "artifact")


@dataclass(frozen=True)
class Summary:
    title: str = ""
    metrics: Sequence[Metric] = ()  # the first is the headline
    details: Mapping[str, Any] = field(default_factory=dict)

    def adding(self, **details: Any) -> "Summary":
        return replace(self, details={**self.details, **details})

    def as_json(self) -> dict[str, Any]:
        entries = [
            {"metric": metric.name, "value": metric.value, "per_class": dict(metric.per_class)}
            for metric in self.metrics
        ]
        scored = {}
        if entries:
            classes = len(self.metrics[0].covered)
            scored = {**entries[0], "classes_scored": classes, "other_metrics": entries[1:]}
        return {"format": FORMAT, **scored, "title": self.title, **self.details}

    def as_text(self) -> str:
        places = [f"{name}: {self.details[name]}" for name in PLACES if name in self.details]
        notes = [f"note: {note}" for note in self.details.get("notes", [])]
        return "\n".join([self.title, self._table(), *notes, *places] if self.metrics else places)

    def _table(self) -> str:
        classes, covered = self.metrics[0].per_class, len(self.metrics[0].covered)
        mean = "mean" if covered == len(classes) else f"mean of {covered} of {len(classes)} classes"
        rows = [
            ["class", *(metric.name for metric in self.metrics)],
            *([name, *(percent(m.per_class[name]) for m in self.metrics)] for name in classes),
            [mean, *(percent(metric.value) for metric in self.metrics)],
        ]
        return text_table(rows, right=range(1, len(self.metrics) + 1))

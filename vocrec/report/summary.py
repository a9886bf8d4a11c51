"""What a command has to say when it is done, as text and as JSON."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add
from statistics import fmean
from typing import Any

from vocrec.evaluation.accuracy import Confusion
from vocrec.evaluation.result import Metric
from vocrec.report import FORMAT
from vocrec.report.confusion import confusion_text
from vocrec.report.evidence import Evidence
from vocrec.report.tables import percent, printable, text_table

#: The details that are places to look, and so are printed.
PLACES = ["confusion_file", "results", "submission", "maps", "drawings", "sheet"]
PLACES += ["artifact", "model", "data", "run"]


@dataclass(frozen=True)
class Summary:
    title: str = ""
    metrics: Sequence[Metric] = ()  # the first is the headline
    details: Mapping[str, Any] = field(default_factory=dict)
    confusion: Confusion | None = None
    notes: tuple[str, ...] = ()
    body: str = ""  # text for what `details` holds
    error: str | None = None  # makes the command fail, once it has said the rest
    evidence: Evidence | None = None  # that the metrics rest on
    trials: Sequence[Summary] = ()  # if this is the mean of several

    def measuring(self, *metrics: Metric) -> Summary:
        return replace(self, metrics=[*self.metrics, *metrics])

    def adding(self, **details: Any) -> Summary:
        return replace(self, details={**self.details, **details})

    def noting(self, notes: Iterable[str]) -> Summary:
        return replace(self, notes=tuple(dict.fromkeys([*notes, *self.notes])))

    @classmethod
    def across(cls, trials: Sequence[Summary]) -> Summary:
        """Means over the trials. Details on which they differ are kept for each."""
        first = trials[0]
        if len(trials) == 1:
            return first
        by_name = [{metric.name: metric for metric in trial.metrics} for trial in trials]
        names = [name for name in by_name[0] if all(name in each for each in by_name)]
        metrics = [Metric.across([each[name] for each in by_name]) for name in names]
        shared = {
            key: value
            for key, value in first.details.items()
            if all(trial.details.get(key) == value for trial in trials)
        }
        own = [{k: v for k, v in trial.details.items() if k not in shared} for trial in trials]
        matrices = [trial.confusion for trial in trials if trial.confusion]
        confusion = reduce(add, matrices) if len(matrices) == len(trials) else None
        title = f"{first.title}, {len(trials)} trials"
        summary = cls(title, metrics, {**shared, "trials": own}, confusion, trials=trials)
        return summary.noting(note for trial in trials for note in trial.notes)

    def as_json(self) -> dict[str, Any]:
        content: dict[str, Any] = {"format": FORMAT}
        if self.metrics:
            headline, *others = map(_entry, self.metrics)
            scored = len(self.metrics[0].covered)
            content |= {**headline, "classes_scored": scored, "other_metrics": others}
        if self.confusion:
            counts = self.confusion.counts.tolist()
            content["confusion"] = {"classes": self.confusion.classes, "counts": counts}
        return {**content, "title": self.title, **self.details, "notes": self.notes}

    def as_text(self) -> str:
        lines = [self.body] if self.body else []
        if self.metrics:
            lines += [self._heading(), self._table()]
        if self.confusion:
            lines += ["", confusion_text(self.confusion), ""]
        if seconds := mean_detail(self.details, "seconds_per_image"):
            lines.append(f"time: {1e3 * seconds:.1f} ms an image")
        lines += [f"note: {printable(note)}" for note in self.notes]
        for details in (*self.details.get("trials", []), self.details):
            lines += [
                f"{key.partition('_')[0]}: {details[key]}" for key in PLACES if key in details
            ]
        return "\n".join(lines)

    def _heading(self) -> str:
        return f"{self.title}, C = {self.details['c']:g}" if "c" in self.details else self.title

    def _table(self) -> str:
        classes, covered = self.metrics[0].per_class, len(self.metrics[0].covered)
        mean = "mean" if covered == len(classes) else f"mean of {covered} of {len(classes)} classes"
        rows = [
            ["class", *(metric.name for metric in self.metrics)],
            *([name, *(percent(m.per_class[name]) for m in self.metrics)] for name in classes),
            [mean, *(percent(metric.value, metric.deviation) for metric in self.metrics)],
        ]
        return text_table(rows, right=range(1, len(self.metrics) + 1))


def mean_detail(details: Mapping[str, Any], key: str) -> float:
    """A number's mean over the trials. It is 0 if none has it."""
    return fmean(
        [each[key] for each in (details, *details.get("trials", [])) if key in each] or [0]
    )


def _entry(metric: Metric) -> dict[str, Any]:
    spread = {"deviation": metric.deviation, "values": metric.trials} if metric.trials else {}
    return {"metric": metric.name, "value": metric.value, **spread, "per_class": metric.per_class}

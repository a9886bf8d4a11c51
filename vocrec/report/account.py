"""What a report has to tell of one run, with the uncertainty of each figure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from vocrec.arrays import FloatArray
from vocrec.evaluation.bootstrap import Estimate, draw_weights, mean_of_known
from vocrec.evaluation.result import Metric
from vocrec.parallel import Workers
from vocrec.report.evidence import Evidence
from vocrec.report.gallery import Galleries
from vocrec.report.record import Record
from vocrec.report.summary import Summary


@dataclass(frozen=True)
class Spent:
    """On one stage, as its artifacts were first built."""

    stage: str
    seconds: float
    disk: float


@dataclass(frozen=True)
class Figures:
    means: dict[str, Estimate]  # by metric, the headline first
    per_class: dict[str, Estimate]  # of the headline, for the classes that it scores

    @classmethod
    def of(cls, summary: Summary, workers: Workers) -> Figures:
        """In each draw, a figure is its mean over the trials."""
        headline = summary.metrics[0]
        means, per_class = defaultdict(list), defaultdict(list)
        for trial in summary.trials or [summary]:
            assert trial.evidence
            weights = draw_weights(
                [each.group or each.id for each in trial.evidence.split.examples]
            )
            for metric in (each for each in trial.metrics if each.resampled):
                draws = _resampled(metric, weights, workers)
                sizes = np.array(metric.weights) if metric.weights else None
                means[metric.name].append(mean_of_known(np.array([*draws.values()]), sizes))
                for name, own in draws.items() if metric.name == headline.name else ():
                    per_class[name].append(own)
        scored = {name: value for name, value in headline.per_class.items() if value is not None}
        return cls(
            {
                metric.name: _estimate(metric.value, means[metric.name])
                for metric in summary.metrics
            },
            {name: _estimate(value, per_class[name]) for name, value in scored.items()},
        )


def _resampled(metric: Metric, weights: FloatArray, workers: Workers) -> dict[str, FloatArray]:
    assert metric.resampled
    names = [name for name, value in metric.per_class.items() if value is not None]
    return dict(zip(names, workers.map(partial(metric.resampled, weights), names), strict=True))


def _estimate(value: float, trials: Sequence[FloatArray]) -> Estimate:
    return Estimate(value, mean_of_known(np.array(trials)) if trials else None)


@dataclass(eq=False)
class Account:
    record: Record
    summary: Summary
    figures: Figures
    spent: list[Spent]
    networks: list[str]  # the pretrained ones that it used
    label: str = ""
    galleries: Galleries | None = field(default=None, repr=False)

    @property
    def task(self) -> str:
        return self.summary.details["task"]

    @property
    def metric(self) -> str:
        return self.summary.metrics[0].name

    @property
    def mean(self) -> Estimate:
        return self.figures.means[self.metric]

    @property
    def evidence(self) -> Evidence:
        """Of the first trial."""
        first, *_ = self.summary.trials or [self.summary]
        assert first.evidence
        return first.evidence

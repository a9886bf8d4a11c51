"""The geometry of a report's charts, in a unit square whose y points up.

A page draws them as SVG. Matplotlib would take minutes for 1,000 classes.
"""

import io
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from matplotlib.ticker import MaxNLocator
from PIL import Image

from vocrec.arrays import FloatArray
from vocrec.evaluation.accuracy import Confusion
from vocrec.evaluation.precision import precisions
from vocrec.report.account import Account
from vocrec.report.gallery import data_url

#: Of one precision-recall curve.
MOST_POINTS = 60
#: Numbers that span this factor get a logarithmic axis.
WIDE = 8
#: Of the plot's width, beside its first and last setting.
MARGIN = 0.08
INK = (29, 78, 160)

type Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Series:
    name: str
    points: list[tuple[float, float]]
    intervals: list[tuple[float, float, float]] = field(default_factory=list)  # x, low and high


@dataclass(frozen=True)
class Chart:
    x_label: str
    y_label: str
    x_ticks: Ticks
    y_ticks: Ticks
    series: list[Series]


def precision_recall(runs: Sequence[Account], name: str) -> Chart:
    series = []
    for run in runs:
        points = []
        if (ranked := run.evidence.ranked(name)) is not None and ranked.hits.any():
            heights = precisions(ranked.hits)[ranked.hits]
            kept = np.unique(np.linspace(0, len(heights) - 1, MOST_POINTS).round()).astype(int)
            points = [((n + 1) / len(ranked.sought), heights[n]) for n in kept.tolist()]
            points = [(0, heights[0]), *points]
        series.append(Series(run.label, points))
    ticks = [(0, "0"), (0.5, "0.5"), (1, "1")]
    return Chart("recall", "precision", ticks, ticks, series)


def sweep_charts(runs: Sequence[Account]) -> Iterator[Chart]:
    """One for each setting on which some runs differ while they agree on all others."""
    given = [dict(each.partition("=")[::2] for each in run.record.arguments) for run in runs]
    keys = dict.fromkeys(key for each in given for key in each)
    varied = [key for key in keys if len({each.get(key) for each in given}) > 1]
    ends = [100 * end for run in runs for end in run.mean.interval or [run.mean.value]]
    levels = np.array(MaxNLocator(5).tick_values(min(ends) - 0.05, max(ends) + 0.05))
    y_ticks = list(zip(_stretched(levels), (f"{level:g}" for level in levels), strict=True))

    def height(value: float) -> float:
        return (100 * value - levels[0]) / (levels[-1] - levels[0])

    for key in varied:
        values = [each.get(key, "default") for each in given]
        places, lines = _places(list(dict.fromkeys(values))), defaultdict(list)
        for run, settings, value in zip(runs, given, values, strict=True):
            name = " ".join(f"{k}={settings[k]}" for k in varied if k != key and k in settings)
            lines[name].append((places[value], run.mean))
        if max(map(len, lines.values())) < 2:
            continue
        series = [
            Series(
                name,
                sorted((x, height(mean.value)) for x, mean in line),
                [(x, height(both[0]), height(both[1])) for x, m in line if (both := m.interval)],
            )
            for name, line in lines.items()
        ]
        x_ticks = [(place, value) for value, place in places.items()]
        yield Chart(key, runs[0].metric, x_ticks, y_ticks, series)


def _places(values: list[str]) -> dict[str, float]:
    """Numbers stand by their size, and anything else in its order."""
    try:
        numbers = np.array(values, np.float64)
    except ValueError:
        numbers = np.array([math.nan])
    if not np.isfinite(numbers).all() or not np.ptp(numbers):
        numbers = np.arange(len(values), dtype=np.float64)
    elif numbers.min() > 0 and numbers.max() >= WIDE * numbers.min():
        numbers = np.log(numbers)
    places = (MARGIN + (1 - 2 * MARGIN) * each for each in _stretched(numbers))
    return dict(zip(values, places, strict=True))


def _stretched(numbers: FloatArray) -> list[float]:
    return ((numbers - numbers.min()) / np.ptp(numbers)).tolist()


def shades(confusion: Confusion) -> FloatArray:
    """The root of each count's share of its row, so that rare errors still show."""
    return np.sqrt(confusion.counts / np.maximum(confusion.counts.sum(axis=1, keepdims=True), 1))


def confusion_picture(confusion: Confusion) -> str:
    """A pixel for each count, as a data URL."""
    picture = Image.fromarray(np.rint(255 * shades(confusion)).astype(np.uint8))
    picture.putpalette(np.linspace((255, 255, 255), INK, 256).astype(np.uint8).tobytes())
    picture.save(content := io.BytesIO(), "PNG")
    return data_url("image/png", content.getvalue())

"""Curves, drawn to a file. No display is needed."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vocrec.files import replacing


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    curves: dict[str, list[tuple[float, float, float]]]  # by name: x, y and y's deviation
    is_log_log: bool = False
    is_marked: bool = True  # each x has a tick, on a logarithmic axis unless one is 0


def draw_panels(rows: Sequence[Sequence[Panel]], path: Path) -> None:
    """In the format that the path's extension names."""
    columns = max(map(len, rows))
    figure = Figure(figsize=(5 * columns, 4 * len(rows)), layout="constrained")
    for panels, row in zip(rows, figure.subplots(len(rows), columns, squeeze=False), strict=True):
        for panel, axes in zip(panels, row, strict=False):
            _draw(panel, axes)
    with replacing(path) as temporary:
        figure.savefig(temporary, format=path.suffix[1:], dpi=150)


def _draw(panel: Panel, axes: Axes) -> None:
    for (name, points), marker in zip(panel.curves.items(), cycle("os^vD")):
        x, y, deviations = zip(*sorted(points) or [(0, 0, 0)], strict=True)
        bars = deviations if any(deviations) else None
        axes.errorbar(x, y, bars, label=name, marker=marker * panel.is_marked, capsize=3)
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
    axes.set_yscale("log" if panel.is_log_log else "linear")
    if panel.is_marked:
        ticks = sorted({x for points in panel.curves.values() for x, _, _ in points})
        axes.set_xscale("log" if ticks[0] > 0 else "linear")
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.set_title(textwrap.fill(panel.title, 56), fontsize="medium", parse_math=False)
    axes.grid(alpha=0.3)
    axes.legend()

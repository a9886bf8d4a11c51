"""Curves, drawn to a file. No display is needed."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from matplotlib.figure import Figure

from vocrec.files import replacing


@dataclass(frozen=True)
class Panel:
    """Its x axis is logarithmic."""

    title: str
    x_label: str
    y_label: str
    curves: dict[str, list[tuple[float, float, float]]]  # by name: x, y and y's deviation
    is_log_log: bool = False


def draw_panels(panels: Sequence[Panel], path: Path) -> None:
    """Side by side, in the format that the path's extension names."""
    figure = Figure(figsize=(5 * len(panels), 4), layout="constrained")
    for panel, axes in zip(panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True):
        for (name, points), marker in zip(panel.curves.items(), cycle("os^vD")):
            x, y, deviations = zip(*sorted(points), strict=True)
            bars = deviations if any(deviations) else None
            axes.errorbar(x, y, bars, label=name, marker=marker, capsize=3)
        ticks = sorted({x for points in panel.curves.values() for x, _, _ in points})
        axes.set(xscale="log", xlabel=panel.x_label, ylabel=panel.y_label)
        axes.set_yscale("log" if panel.is_log_log else "linear")
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.minorticks_off()
        axes.set_title(textwrap.fill(panel.title, 56), fontsize="medium", parse_math=False)
        axes.grid(alpha=0.3)
        axes.legend()
    with replacing(path) as temporary:
        figure.savefig(temporary, format=path.suffix[1:], dpi=150)

"""python -m scripts.tables NAME [KEY=VALUE ...]"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from scripts.tables import costs, pages
from scripts.tables.curves import curve_panels
from scripts.tables.figures import Figure, figures, protocol
from scripts.tables.layout import Layout
from scripts.tables.running import SPLIT_KEYS, Job, run_all, submit
from vocrec.cli.failures import reporting_failures
from vocrec.cli.overrides import by_key
from vocrec.errors import require
from vocrec.files import write_text
from vocrec.report.plots import Panel, draw_panels


def main(name: str = "", *given: str) -> None:
    if name == costs.NAME:
        workdir, texts, panels = costs.cost_figure(given)
        _publish(name, workdir, texts, [panels])
        return
    layout = Layout.named(name, others=[costs.NAME])
    jobs = {cell: Job.of(overrides) for cell, overrides in layout.cells(list(given)).items()}
    workdir = next(iter(jobs.values())).config.workdir
    run_all(jobs, workdir, large=layout.large)
    errors = "\n".join(dict.fromkeys(job.error for job in jobs.values() if job.error))
    require(any(job.summary for job in jobs.values()), errors)

    found = figures(layout, jobs)
    texts = {
        "md": pages.markdown(layout, found, given),
        "csv": pages.csv(layout, found),
        "tex": pages.latex(layout, found, given),
    }
    rows = [_panels(layout, found)] if layout.plot else []
    _publish(name, workdir, texts, curve_panels(layout, jobs) if layout.curves else rows)
    require(not errors, f"some figures are missing:\n{errors}")
    if layout.submits and SPLIT_KEYS.isdisjoint(by_key(given)):
        submit(jobs)


def _publish(
    name: str, workdir: Path, texts: Mapping[str, str], panels: Sequence[Sequence[Panel]]
) -> None:
    stem, pictures = workdir / "tables" / name, ["png", "pdf"] if panels else []
    for suffix, text in texts.items():
        write_text(Path(f"{stem}.{suffix}"), text)
    for suffix in pictures:
        draw_panels(panels, Path(f"{stem}.{suffix}"))
    print(file=sys.stderr)
    print(texts["md"])
    print("\n".join(f"written: {stem}.{suffix}" for suffix in [*texts, *pictures]))


def _panels(layout: Layout, found: Sequence[Figure]) -> list[Panel]:
    panels: dict[str, Panel] = {}
    for figure in found:
        if figure.measure == "score" and figure.job and figure.ours is not None:
            group, row, column = figure.cell
            title = protocol(figure.job)
            title = title if title.startswith(group) else f"{group}: {title}"
            panel = panels.setdefault(group, Panel(title, layout.plot, "Score, in percent", {}))
            panel.curves.setdefault(row, []).append(
                (float(column), figure.ours, figure.deviation or 0)
            )
    return list(panels.values())


if __name__ == "__main__":
    with reporting_failures():
        main(*sys.argv[1:])

"""A report as one HTML file. It has no script, and asks for nothing outside itself."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from vocrec.evaluation.accuracy import Confusion
from vocrec.evaluation.bootstrap import DRAWS, Estimate
from vocrec.report import FORMAT, charts
from vocrec.report.account import Account
from vocrec.report.comparison import Comparison, digits
from vocrec.report.confusion import most_confused
from vocrec.report.gallery import data_url
from vocrec.report.tables import printable
from vocrec.units import format_bytes, format_duration


def page(comparisons: Sequence[Comparison], notes: Sequence[str]) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "bytes": format_bytes,
        "confusion": _confusion,
        "digits": digits,
        "download": _download,
        "duration": format_duration,
        "most_confused": most_confused,
        "verdict": verdict,
        "yaml": lambda config: yaml.safe_dump(config, sort_keys=False, allow_unicode=True),
    }
    environment.globals |= {"charts": charts, "zip": zip, "draws": DRAWS}
    about = {"version": version("vocrec"), "format": FORMAT}
    return environment.get_template("page.html").render(
        comparisons=comparisons, notes=notes, **about
    )


def verdict(difference: Estimate) -> str:
    low, high = difference.interval or (0, 0)
    return "gain" if low > 0 else "loss" if high < 0 else "within noise"


def _as_text(value: Any) -> Any:
    """Any name can be shown, whatever characters it has."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _confusion(run: Account) -> Confusion:
    return run.summary.confusion or run.evidence.confusion(list(run.figures.per_class))


def _download(text: str, kind: str) -> str:
    return data_url(f"{kind};charset=utf-8", text.encode(errors="backslashreplace"))

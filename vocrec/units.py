"""Sizes and durations as people write them."""

import re

from vocrec.errors import InputError

_PREFIXES = ("", "k", "M", "G", "T")


def parse_bytes(text: str) -> float:
    """'4GB', '500 MB', '1.5GiB' or '0'."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) *(?:([kmgt])(i?)b?|b)", text.strip().lower())
    if match:
        return float(match[1]) * (1024 if match[3] else 1000) ** " kmgt".index(match[2] or " ")
    if text.strip() in ("0", "0.0"):
        return 0
    raise InputError(f"'{text}' is not a size with a unit, such as 4GB or 500MB")


def format_bytes(size: float) -> str:
    power = sum(size >= 999.5 * 1000**n for n in range(len(_PREFIXES) - 1))
    scaled = size / 1000**power
    return f"{scaled:,.{1 if power and scaled < 9.95 else 0}f} {_PREFIXES[power]}B"


def format_duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 1 else "<1 s"


def setting_bytes(name: str, text: str) -> float:
    """`parse_bytes`, with errors that start with the setting's name."""
    try:
        return parse_bytes(text)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error

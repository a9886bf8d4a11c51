"""The error for everything that the caller can put right."""

import difflib
from collections.abc import Iterable, Sequence

MOST_LISTED = 20


class InputError(ValueError):
    """A bad setting, array or file. The message names the thing, the cause and the way out."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


def bullets(lines: Sequence[str]) -> str:
    """An indented list for a message, cut short when it would flood the terminal."""
    shown = list(lines[:MOST_LISTED])
    if len(lines) > MOST_LISTED:
        shown.append(f"and {len(lines) - MOST_LISTED:,} more")
    return "\n".join(f"  {line}" for line in shown)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to add to a message, if something known is close to `word`."""
    close = difflib.get_close_matches(word.lower(), list(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""

"""The error for everything that the caller can put right, and the wording of messages."""

import difflib
from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """A bad setting, array or file. The message names the thing, the cause and the way out."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"  {line}" for line in lines)


def count(number: int, noun: str) -> str:
    plural = "es" if noun.endswith(("s", "x")) else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def some(names: Sequence[str]) -> str:
    shown, rest = names[:3], names[3:]
    return ", ".join(shown) + (f" and {len(rest):,} more" if rest else "")


def left_out(names: Sequence[str], noun: str, why: str) -> list[str]:
    """A note, if there are any such names."""
    return [f"left out {count(len(names), noun)} {why}: {some(names)}"] if names else []


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to add to a message, if something known is close to `word`."""
    close = difflib.get_close_matches(word.lower(), list(known), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""

"""Words whatever goes wrong with a model file, in opening it and in predicting with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vocrec.errors import InputError
from vocrec.features.images import BadImageError

#: What code raises when its data is not as it expects.
_MISFITS = ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError
_WAY_OUT = "Copy or export it again."


class RefusalError(InputError):
    """Of a file that is not damaged. Its message stands as it is."""


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except RefusalError, PermissionError:
        raise
    except (*_MISFITS, OSError, RuntimeError) as error:
        cause = str(error).rstrip(".")
        raise InputError(
            f"{path} is not a vocrec model, or is damaged ({cause}). {_WAY_OUT}"
        ) from error


@contextmanager
def blaming(path: Path | None, passing: type[Exception] = BadImageError) -> Iterator[None]:
    """Some nodes turn out not to fit together only when they run. Without a file, that is a bug."""
    try:
        yield
    except _MISFITS as error:
        if not path or isinstance(error, passing):
            raise
        if isinstance(error, InputError):
            raise InputError(f"{path} cannot predict: {error}") from error
        raise InputError(
            f"{path} has parts that do not fit together ({error!r}). {_WAY_OUT}"
        ) from error

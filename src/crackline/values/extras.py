"""Name a missing optional dependency with the command that installs it."""

from collections.abc import Iterator
from contextlib import contextmanager

from crackline.values.errors import InputError


@contextmanager
def needs(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports that only work with this extra installed."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{purpose} needs the {extra} extra ({error.name} is missing); "
            f'in the crackline folder, run: pip install ".[{extra}]"'
        ) from error

"""Reading users' TOML files, of sweeps and of scenarios."""

import contextlib
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from norm_envs.checks import InputError, within_limit

MAX_FILE_BYTES = 10_000_000


def read_toml(path: Path) -> dict[str, Any]:
    """A file's content."""
    try:
        within_limit("bytes", path.stat().st_size, MAX_FILE_BYTES)
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path} as TOML in UTF-8: {error}") from None


@contextlib.contextmanager
def located(place: str) -> Iterator[None]:
    """Say where a mistake lies."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else str(error)) from None

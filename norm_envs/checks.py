"""Checks on users' input. Each returns the clean value or raises an error that names the cause."""

import difflib
import importlib.util
import math
import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np


class InputError(ValueError):
    """A mistake in what the user asked for. Nothing has changed when it is raised."""


class MissingExtraError(InputError, ImportError):
    """An optional part was asked for and is not installed."""


def one_of(kind: str, name: object, choices: Iterable[str]) -> str:
    """Return `name` if it is a choice; else name the nearest choice and list them all."""
    choices = list(choices)
    if isinstance(name, str) and name in choices:
        return name
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    listing = f"Choose from: {', '.join(choices)}." if choices else "There are none."
    raise InputError(f"Unknown {kind} {name!r}.{hint} {listing}")


def integer(name: str, value: Any, low: float = 0, high: float = math.inf) -> int:
    """Return a whole number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    return _within(name, int(value), low, high)


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return a finite number from `low` to `high`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    return _within(name, float(value), low, high)


def flag(name: str, value: Any) -> bool:
    """Return a true or false value. The text "false" is neither."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def within_limit(what: str, size: int, limit: int) -> None:
    """Refuse a job that is too large. Call it before allocating."""
    if size > limit:
        raise InputError(f"Too many {what}: {size:,}. The limit is {limit:,}.")


def require_extra(extra: str, *modules: str) -> None:
    """Give the install command if a module of an optional extra is missing."""
    if not all(importlib.util.find_spec(module) for module in modules):
        raise MissingExtraError(
            f'This needs the {extra} extra. In the norm-envs folder, run: pip install ".[{extra}]"'
        )


def _within(name: str, value: Any, low: float, high: float) -> Any:
    if value < low:
        raise InputError(f"{name} must be at least {low:,}, not {value:,}.")
    if value > high:
        raise InputError(f"{name} must be at most {high:,}, not {value:,}.")
    return value

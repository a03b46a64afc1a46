"""What differs between kinds of env. Other code reads this record, and never asks for its name."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple


class Family(NamedTuple):
    """A kind of env."""

    name: str  # As in `description.family`.
    core: type  # Its rules, over arrays. The keyword arguments are the env's options.
    parallel: type  # Its PettingZoo shell.
    vector: type  # Its Gymnasium shell.
    scene: str  # The `module:class` that draws it, which loads only for pictures.
    default_partner: str  # The policy in the other seats of a Gymnasium env.
    metrics: Mapping[str, str]  # What each metric means.
    label_metrics: tuple[str, ...] = ()  # Those that name an action, and so have no mean.
    judges_choices: bool = False  # Can `env.metrics(actions)` judge choices that were not played?
    seeded_options: tuple[str, ...] = ()  # Each run of an experiment sets these to its own seed.
    # Options that may name a file, each with what lists its built-in names.
    file_options: Mapping[str, Callable[[], list[str]]] = {}
    list_options: tuple[str, ...] = ()  # Those for which a list is one value.
    short_options: Mapping[str, Any] = {}  # Values that make an episode short, for a quick check.

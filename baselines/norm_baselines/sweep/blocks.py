"""The sweep format: from blocks of settings to cells.

Under `*_options` a list is one value. Under `*_axes` it holds the values to try.
"""

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from norm_baselines.runner import run_seeds
from norm_baselines.sweep.cell import PARTS, PLAIN_PROTOCOL, Cell
from norm_baselines.toml_files import located
from norm_envs import InputError, env_options, full_id, list_envs
from norm_envs.checks import integer, one_of, within_limit

MAX_CELLS = 10_000
MAX_RUNS = 1_000_000
MAX_SEED = 10**15 - 1  # 15 digits survive a spreadsheet.

_TABLES = [f"{part}_{kind}" for part in PARTS for kind in ("options", "axes")]
_KEYS = ["name", *PARTS, "runs", "seed", "seeds", "batch_size", *_TABLES]

Level = tuple[Any, str | None]  # One value of an option, and the user's name for it.
Axes = dict[tuple[str, str], list[Level]]  # (part, option) -> its values; one if it is fixed


def expand(settings: Mapping[str, Any], folder: Path) -> list[Cell]:
    """The cells of a sweep, in order. Top-level settings are the defaults of every block."""
    shared, shared_axes = _read(settings, [*_KEYS, "block"])
    blocks = shared.pop("block", [{}])
    if not (isinstance(blocks, list) and blocks and all(isinstance(b, dict) for b in blocks)):
        raise InputError("Begin each block with [[block]], in double brackets.")
    cells: list[Cell] = []
    runs = 0
    for number, block in enumerate(blocks, 1):
        with located(f"Block {number}" if "block" in settings else ""):
            own, own_axes = _read(block, _KEYS)
            keys, axes = shared | own, shared_axes | own_axes
            names = [_names(keys, part) for part in PARTS]
            seeds = _seeds(shared, own)
            count = math.prod(map(len, names)) * math.prod(map(len, axes.values()))
            within_limit("cells in a sweep", len(cells) + count, MAX_CELLS)
            within_limit("runs in a sweep", runs := runs + count * len(seeds), MAX_RUNS)
            cells += _cells(keys, names, axes, seeds, folder)
    return cells


def _read(block: Mapping[str, Any], known: list[str]) -> tuple[dict[str, Any], Axes]:
    """A block's plain keys, and its options."""
    for key in block:
        if key not in known and any(key in env_options(env) for env in list_envs()):
            raise InputError(f"{key} is an env option: put it under env_options or env_axes.")
        one_of("key", key, known)
    axes: Axes = {}
    for table in (key for key in block if key in _TABLES):
        if not isinstance(block[table], dict):
            raise InputError(f"{table} must be a table, such as {table} = {{ option = ... }}.")
        part, kind = table.split("_")
        for option, value in block[table].items():
            if part == "env" and option in _KEYS:
                raise InputError(f"{option} fell into {table}: move it above that table's header.")
            if (part, option) in axes:
                raise InputError(f"{option} is in both {part}_options and {part}_axes.")
            try:
                json.dumps(value)
            except TypeError:
                raise InputError(f"{option} must hold numbers, text or lists: {value}.") from None
            axes[part, option] = _levels(option, value) if kind == "axes" else [(value, None)]
    return {key: value for key, value in block.items() if key not in _TABLES}, axes


def _levels(option: str, values: Any) -> list[Level]:
    if not isinstance(values, list | dict) or not values:
        raise InputError(
            f"The axis {option} needs a list of values, or a table of labelled ones: {values!r}."
        )
    if isinstance(values, dict):
        return [(value, label) for label, value in values.items()]
    return [(value, None) for value in values]


def _names(keys: Mapping[str, Any], part: str) -> list[str]:
    """The envs, policies or protocols of a block. A name is never a list, so a list is an axis."""
    given = keys.get(part, PLAIN_PROTOCOL if part == "protocol" else None)
    if given is None:
        raise InputError(f"The key {part} is missing. `norm-envs list` shows the choices.")
    names = given if isinstance(given, list) else [given]
    if not names or not all(isinstance(name, str) and name for name in names):
        hint = " To name any other policy, call norm_agents.register_policy." * (part == "policy")
        raise InputError(f"{part} must be a name or a list of names, not {given!r}.{hint}")
    return [full_id(name) for name in names] if part == "env" else names


def _seeds(shared: Mapping[str, Any], own: Mapping[str, Any]) -> list[int]:
    """The listed seeds, or derived ones. A block's way of giving them overrides the file's."""
    for keys in (shared, own):
        if "seeds" in keys and ("runs" in keys or "seed" in keys):
            raise InputError("Give either a list of seeds, or runs and seed.")
    keys = {**shared, **own}
    if "seeds" not in keys or "runs" in own or "seed" in own:
        return run_seeds(keys.get("seed", 0), integer("runs", keys.get("runs", 1), 1, MAX_RUNS))
    if not isinstance(keys["seeds"], list) or not keys["seeds"]:
        raise InputError("seeds must be a list, such as [0, 1, 2]. For a number of them, use runs.")
    seeds = [integer("A seed", seed, 0, MAX_SEED) for seed in keys["seeds"]]
    if len(set(seeds)) < len(seeds):
        raise InputError("seeds lists a seed twice.")
    return seeds


def _cells(
    keys: Mapping[str, Any], names: list[list[str]], axes: Axes, seeds: list[int], folder: Path
) -> Iterator[Cell]:
    name, batch_size = keys.get("name", ""), keys.get("batch_size")
    if not isinstance(name, str):
        raise InputError(f"name must be text in quotes, not {name!r}.")
    if batch_size is not None:
        integer("batch_size", batch_size, 1)
    # Cells on one env stand together, so that checking them builds it once.
    choices = []
    for part, part_names in zip(PARTS, names, strict=True):
        own = {option: levels for (owner, option), levels in axes.items() if owner == part}
        settings = [dict(zip(own, row, strict=True)) for row in itertools.product(*own.values())]
        choices.append(list(itertools.product(part_names, settings)))
    for chosen in itertools.product(*choices):
        options: dict[str, dict[str, Any]] = {part: {} for part in PARTS}
        labels = {}
        for part, (_, levels) in zip(PARTS, chosen, strict=True):
            for option, (value, label) in levels.items():
                options[part][option] = value
                if label is not None:
                    labels[f"{part}.{option}"] = label
        env, policy, protocol = (chosen_name for chosen_name, _ in chosen)
        yield Cell(name, env, policy, protocol, options, labels, seeds, batch_size, folder)

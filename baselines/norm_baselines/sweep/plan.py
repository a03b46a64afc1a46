"""Checking every cell of a sweep before any is played, and recording all that defines it."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from norm_baselines.sweep.blocks import expand
from norm_baselines.sweep.cell import Cell
from norm_baselines.toml_files import located, read_toml
from norm_envs import InputError, env_options
from norm_envs.checks import one_of, within_limit
from norm_envs.options import keyword_defaults
from norm_envs.registry import family_of

MAX_BATCHES = 100_000
BATCH_SLOTS = 20_000  # Agents and edge ends in a batch: enough to hide Python's cost per step.
MAX_DEFAULT_BATCH = 256

Record = dict[str, Any]


class Plan(NamedTuple):
    """A checked sweep. A cell's record is JSON data, with the options' defaults filled in."""

    cells: list[Cell]
    records: list[Record]


def read_plan(path: str | os.PathLike[str]) -> Plan:
    """Read and check a sweep file."""
    settings = read_toml(Path(path))
    with located(str(path)):
        return make_plan(settings, Path(path).parent)


def make_plan(settings: Mapping[str, Any], folder: str | os.PathLike[str] = ".") -> Plan:
    """Check a sweep given as a dict with a sweep file's keys. Its paths start at `folder`."""
    cells = expand(settings, Path(folder).absolute())
    records: list[Record] = []
    seen, batches = set(), 0
    env, built_from = None, None
    for cell in cells:
        with located(cell.name):
            if built_from != (wanted := json.dumps([cell.env, cell.options["env"]])):
                env, built_from = _trial_env(cell), wanted
            record = _record(cell, env)
            set_up = json.dumps(record | {"labels": None}, sort_keys=True)
            if set_up in seen:
                raise InputError(f"A cell occurs twice, so its runs would count twice: {cell}.")
        seen.add(set_up)
        records.append(record)
        batches += len(seed_batches(record))
        within_limit("batches in a sweep", batches, MAX_BATCHES)
    return Plan(cells, records)


def seed_batches(record: Record) -> list[list[int]]:
    """A cell's seeds, as they are played. Neither workers nor machine have a say in it."""
    seeds, size = record["seeds"], record["batch_size"]
    return [seeds[start : start + size] for start in range(0, len(seeds), size)]


def _trial_env(cell: Cell) -> Any:
    for option, value in cell.options["env"].items():
        one_of(f"{cell.env} option", option, env_options(cell.env))
        if isinstance(value, list) and option not in family_of(cell.env).list_options:
            raise InputError(f"{option} takes one value. To try several, put it under env_axes.")
    with _axis_hint(cell, "env"):
        return cell.make_env(cell.seeds[:1])


def _record(cell: Cell, env: Any) -> Record:
    """Try the cell's policy and protocol options on an env of one copy, and describe the cell."""
    with _axis_hint(cell, "policy"):
        (factory := cell.load_factory())(env.description, cell.seeds[:1])
    protocol_defaults = keyword_defaults(cell.load_protocol())
    for option in cell.options["protocol"]:
        one_of(f"{cell.protocol} option", option, protocol_defaults)
    defaults = {"env": env.options, "policy": factory.defaults, "protocol": protocol_defaults}
    for option in set(family_of(cell.env).seeded_options) & defaults["env"].keys():
        defaults["env"][option] = None  # Each run's own seed, unless one is given.
    options = {part: defaults[part] | cell.options[part] for part in defaults}
    slots = env.num_agents + int(np.sum(getattr(env.description, "degrees", 0)))
    batch_size = cell.batch_size or int(np.clip(BATCH_SLOTS // slots, 1, MAX_DEFAULT_BATCH))
    return {
        "name": cell.name,
        "env": cell.env,
        "policy": cell.policy,
        "protocol": cell.protocol,
        # A default that JSON cannot hold is known by its type, and by its module's digest.
        "options": json.loads(json.dumps(options, default=lambda value: type(value).__name__)),
        "labels": cell.labels,
        "sources": cell.sources(),
        "batch_size": min(batch_size, len(cell.seeds)),
        "seeds": cell.seeds,
    }


def _axis_hint(cell: Cell, part: str) -> Any:
    """A flat list that is refused was most likely meant as an axis."""
    lists = [
        option
        for option, value in cell.options[part].items()
        if isinstance(value, list) and not any(isinstance(item, list) for item in value)
    ]
    return located(f"With the list {lists[0]} as one value (see {part}_axes)" if lists else "")

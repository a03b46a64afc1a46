"""Scenarios by name: the standard ones of `catalogue.toml`, and those that users register."""

import functools
import os
import re
from pathlib import Path
from typing import Any

from norm_baselines.scenarios.core import ScenarioCore
from norm_baselines.scenarios.files import from_entry
from norm_baselines.scenarios.record import SPLITS, Scenario
from norm_baselines.scenarios.suites import SUITES
from norm_baselines.toml_files import located, read_toml
from norm_envs.checks import InputError, one_of
from norm_envs.plugins import Registry, newest

_FILE = Path(__file__).with_suffix(".toml")
# The standard ones stay tables until they are used: making one loads the plug-ins, which import
# this module.
SCENARIOS: Registry[Any] = Registry("scenario", f"{__name__}:SCENARIOS", read_toml(_FILE))


def register_scenario(scenario: Scenario) -> str:
    """Let a scenario be used by its name, which is returned. It joins no standard suite."""
    _check_new(scenario)
    SCENARIOS.add(scenario.name, scenario)
    return scenario.name


def load_scenarios(path: str | os.PathLike[str]) -> list[str]:
    """Register all scenarios of a TOML file like the catalogue, or none. Returns their names.

    A list of policies is a population, which may have `weights`. Modules, checkpoints, graphs and
    layouts are looked for beside the file.
    """
    scenarios = {}
    for name, entry in read_toml(Path(path)).items():
        with located(f"{path}, [{name}]"):
            scenarios[name] = from_entry(name, entry, Path(path).resolve().parent)
            _check_new(scenarios[name])
    if not scenarios:
        raise InputError(f"{path} holds no scenario. Begin each with its name, as in [mine-v0].")
    for name, scenario in scenarios.items():
        SCENARIOS.add(name, scenario)
    return list(scenarios)


def list_scenarios(suite: str | None = None, split: str | None = None) -> list[str]:
    """The names: all, or those on the "network" or "grid", for "train" or "test".

    The registered ones follow the standard ones.
    """
    suites = SUITES if suite is None else [one_of("suite", suite, SUITES)]
    splits = SPLITS if split is None else [one_of("split", split, SPLITS)]
    scenarios = map(get_scenario, SCENARIOS)
    return [each.name for each in scenarios if each.suite in suites and each.split in splits]


def standard_scenarios(suite: str | None = None, split: str | None = None) -> list[str]:
    """As `list_scenarios`, but only the benchmark's own, which make up its suites."""
    return [name for name in list_scenarios(suite, split) if name in SCENARIOS.built_in]


def get_scenario(name: str | Scenario) -> Scenario:
    """The record of a scenario. A name without its version means the newest."""
    if isinstance(name, Scenario):
        return name
    name = newest("scenario", name, SCENARIOS)
    return _standard(name) if name in SCENARIOS.built_in else SCENARIOS[name]


@functools.cache
def _standard(name: str) -> Scenario:
    return from_entry(name, SCENARIOS[name], _FILE.parent)


def _check_new(scenario: Scenario) -> None:
    """Refuse one that cannot be played, or that would change what a name means."""
    if not isinstance(scenario, Scenario):
        raise InputError(f"Register a Scenario, not {scenario!r}.")
    stem = re.sub(r".*/|[-_]v\d+$", "", scenario.name)
    if stem in [name.rpartition("-v")[0] for name in SCENARIOS.built_in]:
        raise InputError(f"The scenario name {stem!r} is taken. Choose another.")
    SCENARIOS.check_free(scenario.name, scenario)
    ScenarioCore(scenario, 1)

"""Reading scenarios from TOML. The code and files that an entry names may lie beside it."""

import os
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

from norm_agents import Population, list_policies
from norm_baselines.scenarios.record import Anchors, Partners, Scenario
from norm_envs.checks import InputError, one_of
from norm_envs.plugins import load_object
from norm_envs.registry import family_of


def from_entry(name: str, entry: Any, folder: Path) -> Scenario:
    """The scenario of one table."""
    optional = ["split", "summary", "skill", "options", "draws", "partners", *Anchors._fields]
    facts = _checked("A scenario", entry, ["env"], optional)
    env_id, groups = facts.pop("env"), facts.pop("partners", [])
    if not isinstance(groups, list):
        raise InputError('partners must be a list, such as [{ policy = "random", seats = [1] }].')
    if isinstance(options := facts.get("options"), dict):
        files = family_of(env_id).file_options
        found = {key: _beside(options[key], folder, files[key]()) for key in files.keys() & options}
        facts["options"] = options | found
    partners = [_partners(group, folder) for group in groups]
    return Scenario(name=name, env_id=env_id, partners=partners, **facts)


def _partners(group: Any, folder: Path) -> Partners:
    facts = _checked("A group of partners", group, ["policy", "seats"], ["options", "weights"])
    policy = _beside(facts.pop("policy"), folder, ["residents", *list_policies()])
    for spec in policy if isinstance(policy, list) else [policy]:
        if isinstance(spec, str) and ":" in spec and not Path(spec).exists():
            load_object(spec, folder)
    if isinstance(policy, list):
        policy = Population(policy, facts.pop("weights", None))
    elif "weights" in facts:
        raise InputError("weights need a list as the policy.")
    return Partners(policy, **facts)


def _checked(what: str, table: Any, needed: Sequence[str], optional: Sequence[str]) -> Any:
    if not isinstance(table, dict):
        raise InputError(f"{what} is a table with {' and '.join(needed)}, not {table!r}.")
    for key in table:
        one_of("key", key, [*needed, *optional])
    if missing := [key for key in needed if key not in table]:
        raise InputError(f"{what} needs the key {missing[0]!r}.")
    return dict(table)


def _beside(value: Any, folder: Path, names: Container[str]) -> Any:
    """With the full path for each text that is no known name, and names a file in the folder."""
    if isinstance(value, list):
        return [_beside(each, folder, names) for each in value]
    is_text = isinstance(value, str) and value and value not in names
    return str(folder / value) if is_text and os.path.exists(folder / value) else value  # noqa: PTH110

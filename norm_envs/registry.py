"""The ids, and how envs are made from them."""

import functools
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import gymnasium
import pettingzoo
from pettingzoo.utils import parallel_to_aec

from norm_envs.checks import integer, keyword_defaults, one_of
from norm_envs.core import Batch
from norm_envs.grid.core import GridCore
from norm_envs.grid.env import GridEnv, GridVectorEnv
from norm_envs.network.core import NetworkCore
from norm_envs.network.env import NetworkEnv, NetworkVectorEnv


class Family(NamedTuple):
    """A core and its two shells."""

    name: str
    core: type
    parallel: type
    vector: type


class Entry(NamedTuple):
    """An id: a family, with some options fixed and some defaults changed."""

    summary: str
    family: Family
    fixed: dict[str, Any]
    defaults: dict[str, Any]


_NETWORK = Family("network", NetworkCore, NetworkEnv, NetworkVectorEnv)
_GRID = Family("grid", GridCore, GridEnv, GridVectorEnv)

ENTRIES = {
    "norm_envs/networked_game-v0": Entry(
        "A society plays a repeated matrix game on a graph", _NETWORK, {}, {}
    ),
    "norm_envs/hallway-v0": Entry(
        "Two agents pass each other in a hallway", _GRID, {"layout": "hallway"}, {}
    ),
    "norm_envs/courtyard_direct-v0": Entry(
        "A courtyard with its entrances on the goals' row",
        _GRID,
        {"layout": "courtyard_direct"},
        {},
    ),
    "norm_envs/courtyard_indirect-v0": Entry(
        "A courtyard with its entrances off the goals' row",
        _GRID,
        {"layout": "courtyard_indirect"},
        {},
    ),
    "norm_envs/courtyard-v0": Entry(
        "One match: 10 Direct rounds, then 10 Indirect",
        _GRID,
        {"layout": ("courtyard_direct", "courtyard_indirect")},
        {"rounds": 20},
    ),
    "norm_envs/grid_game-v0": Entry("Two agents on any layout", _GRID, {}, {}),
}


def list_envs() -> list[str]:
    """The full ids, such as `norm_envs/hallway-v0`."""
    return list(ENTRIES)


def full_id(env_id: str) -> str:
    """The full id for `hallway`, `hallway-v0`, `hallway_v0` or `norm_envs/hallway-v0`."""
    short = {full.removeprefix("norm_envs/"): full for full in ENTRIES}
    name = re.sub(r"_v(?=\d+$)", "-v", str(env_id).removeprefix("norm_envs/"))
    name = next((each for each in short if each.rpartition("-v")[0] == name), name)
    return short[one_of("env", name, short)]


def env_options(env_id: str) -> dict[str, Any]:
    """An env's options and their defaults. None stands for a default that others decide."""
    entry = ENTRIES[full_id(env_id)]
    options = keyword_defaults(entry.family.core) | entry.defaults
    return {name: value for name, value in options.items() if name not in entry.fixed}


def check_env_options(env_id: str, names: Iterable[str]) -> None:
    """Refuse a name that is not an option of this env, or `render_mode`."""
    known = [*env_options(env_id), "render_mode"]
    for name in names:
        one_of(f"{full_id(env_id)} option", name, known)


def family_of(env_id: str) -> str:
    """The name of an env's family: "network" or "grid"."""
    return ENTRIES[full_id(env_id)].family.name


def make_env(env_id: str, /, *, render_mode: str | None = None, **options: Any) -> Any:
    """Make a PettingZoo `ParallelEnv`. `env_options` lists the options."""
    batch = Batch(full_id(env_id))
    return ENTRIES[batch.env_id].family.parallel(_make_core(batch, options), render_mode)


def make_vec_env(
    env_id: str,
    /,
    num_envs: int = 1,
    *,
    num_threads: int = 1,
    render_mode: str | None = None,
    **options: Any,
) -> Any:
    """Make a Gymnasium `VectorEnv` of `num_envs` copies.

    Args:
        env_id: As for `make_env`.
        num_envs: The number of copies.
        num_threads: The most threads to split a large batch between. Results do not depend on it.
        render_mode: As for `make_env`.
        **options: As for `make_env`.
    """
    batch = Batch(full_id(env_id), integer("num_envs", num_envs, 1), num_threads)
    return ENTRIES[batch.env_id].family.vector(_make_core(batch, options), render_mode)


def register() -> None:
    """Enter every id in Gymnasium's registry, and in PettingZoo's where it has one (1.27 on)."""
    for env_id in ENTRIES:
        gymnasium.register(env_id, "norm_agents.seat:make_seat_env", kwargs={"env_id": env_id})
        gymnasium.register(
            env_id.replace("/", "_tuple/"),
            "norm_envs.shells.tuple_view:TupleView",
            kwargs={"env_id": env_id},
            disable_env_checker=True,  # The checker expects one reward, and EPyMARL a list.
        )
        if hasattr(pettingzoo, "register"):
            pettingzoo.register("parallel", env_id, functools.partial(make_env, env_id))
            pettingzoo.register("aec", env_id, functools.partial(_make_aec_env, env_id))


def _make_aec_env(env_id: str, /, **options: Any) -> pettingzoo.AECEnv:
    return parallel_to_aec(make_env(env_id, **options))


def _make_core(batch: Batch, given: dict[str, Any]) -> Any:
    check_env_options(batch.env_id, given)
    entry, options = ENTRIES[batch.env_id], env_options(batch.env_id) | given
    core = entry.family.core(batch, **options, **entry.fixed)
    core.options = options | core.options
    return core

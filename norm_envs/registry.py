"""The ids, and how envs are made from them."""

import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import gymnasium
import pettingzoo
from pettingzoo.utils import parallel_to_aec

from norm_envs.checks import InputError, integer, one_of
from norm_envs.core import Batch
from norm_envs.family import Family
from norm_envs.grid.env import GRID
from norm_envs.network.env import NETWORK
from norm_envs.options import checked_options, keyword_defaults
from norm_envs.plugins import Registry, newest

FAMILIES = {family.name: family for family in (NETWORK, GRID)}


class Entry(NamedTuple):
    """An id: a family, with some options fixed and some defaults changed."""

    summary: str
    family: str
    fixed: dict[str, Any]
    defaults: Mapping[str, Any] = {}


def _on_layout(summary: str, layout: Any, **defaults: Any) -> Entry:
    return Entry(summary, GRID.name, {"layout": layout}, defaults)


_BUILT_IN = {
    "networked_game": Entry("A society plays a repeated matrix game on a graph", NETWORK.name, {}),
    "hallway": _on_layout("Two agents pass each other in a hallway", "hallway"),
    "courtyard_direct": _on_layout(
        "A courtyard with its entrances on the goals' row", "courtyard_direct"
    ),
    "courtyard_indirect": _on_layout(
        "A courtyard with its entrances off the goals' row", "courtyard_indirect"
    ),
    "courtyard": _on_layout(
        "One match: 10 Direct rounds, then 10 Indirect",
        ("courtyard_direct", "courtyard_indirect"),
        rounds=20,
    ),
    "grid_game": Entry("Two agents on any layout", GRID.name, {}),
}


def _announce(env_id: str) -> None:
    """Enter an id in Gymnasium's registry, and in PettingZoo's where it has one (1.27 on)."""
    if env_id in gymnasium.registry:
        return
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


ENVS = Registry(
    "env",
    f"{__name__}:ENVS",
    {f"norm_envs/{name}-v0": entry for name, entry in _BUILT_IN.items()},
    _announce,
)


def register_env(env_id: str, base: str, /, **options: Any) -> str:
    """Add an id that fixes some options of `base`, here and to Gymnasium and PettingZoo.

    Args:
        env_id: Such as `my_lab/ring-v1`. The namespace is `norm_envs` and the version 0 by default.
        base: An id that exists.
        **options: The values to fix.

    Returns:
        The full id.
    """
    base, name = full_id(base), re.sub(r"_v(?=\d+$)", "-v", str(env_id))
    name = name if "/" in name else f"norm_envs/{name}"
    name = name if re.search(r"-v\d+$", name) else f"{name}-v0"
    if name.split("/")[-1].rpartition("-v")[0] in _BUILT_IN:  # A bare id would change its meaning.
        raise InputError(f"The env name {env_id!r} is taken. Choose another.")
    for option in options:
        one_of(f"{base} option", option, env_options(base))
    entry = ENVS[base]
    summary = f"{base} with its own {', '.join(options) or 'name'}"
    ENVS.add(name, entry._replace(summary=summary, fixed=entry.fixed | options))
    return name


def list_envs() -> list[str]:
    """The full ids, such as `norm_envs/hallway-v0`."""
    return list(ENVS)


def full_id(env_id: str) -> str:
    """The full id for `hallway` (its newest version), `hallway-v0` or `hallway_v0`."""
    return newest("env", env_id, ENVS)


def family_of(env_id: str) -> Family:
    return FAMILIES[ENVS[full_id(env_id)].family]


def fixed_options(env_id: str) -> dict[str, Any]:
    return dict(ENVS[full_id(env_id)].fixed)


def env_options(env_id: str) -> dict[str, Any]:
    """An env's options and their defaults. None stands for a default that others decide."""
    entry = ENVS[full_id(env_id)]
    options = keyword_defaults(FAMILIES[entry.family].core) | dict(entry.defaults)
    return {name: value for name, value in options.items() if name not in entry.fixed}


def check_env_options(env_id: str, names: Iterable[str]) -> None:
    """Refuse a name that is not an option of this env, or `render_mode`."""
    env_id, known = full_id(env_id), [*env_options(env_id), "render_mode"]
    for name in names:
        if name in ENVS[env_id].fixed:
            raise InputError(f"{env_id} fixes its {name}, and takes only: {', '.join(known)}.")
        one_of(f"{env_id} option", name, known)


def make_env(env_id: str, /, *, render_mode: str | None = None, **options: Any) -> Any:
    """Make a PettingZoo `ParallelEnv`. `env_options` lists the options."""
    batch = Batch(full_id(env_id))
    return family_of(batch.env_id).parallel(_make_core(batch, options), render_mode)


def make_vec_env(
    env_id: str,
    /,
    num_envs: int = 1,
    *,
    num_threads: int = 1,
    render_mode: str | None = None,
    **options: Any,
) -> Any:
    """Make a Gymnasium `VectorEnv` of `num_envs` copies. The rest is as for `make_env`.

    A large batch is split between up to `num_threads` threads, which changes no result.
    """
    batch = Batch(full_id(env_id), integer("num_envs", num_envs, 1), num_threads)
    return family_of(batch.env_id).vector(_make_core(batch, options), render_mode)


def _make_aec_env(env_id: str, /, **options: Any) -> pettingzoo.AECEnv:
    return parallel_to_aec(make_env(env_id, **options))


def _make_core(batch: Batch, given: dict[str, Any]) -> Any:
    check_env_options(batch.env_id, given)
    cls, fixed = family_of(batch.env_id).core, fixed_options(batch.env_id)
    options = env_options(batch.env_id) | given
    core = cls(batch, **checked_options(batch.env_id, cls, options | fixed))
    core.options = {name: core.options.get(name, value) for name, value in options.items()}
    return core


for _built_in_id in ENVS.built_in:
    _announce(_built_in_id)

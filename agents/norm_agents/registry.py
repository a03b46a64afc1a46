"""Policies by name, and the one loader of every kind of spec."""

import contextlib
import dataclasses
import inspect
import os
import pkgutil
from pathlib import Path
from typing import Any

from norm_agents.factory import PolicyFactory
from norm_agents.policy import Policy
from norm_agents.policy import seat_policy as seat_policy
from norm_agents.protocol import Population, Spec
from norm_envs.checks import InputError, flag, one_of, require_extra
from norm_envs.description import Agents
from norm_envs.kernels.streams import Seed
from norm_envs.options import checked_options
from norm_envs.plugins import Registry, load_object

# Classes are named, not imported, so that a policy's kernels load only when it is used.
_EITHER = {"bayes": "bayes:Bayes", "random": "simple:Random", "fixed": "simple:Fixed"}
_CLASSES = {
    "network": {
        "ev_l": "network.ev:EVLocal",
        "ev_g": "network.ev:EVGlobal",
        "collective_l": "network.voting:CollectiveLocal",
        "collective_g": "network.voting:CollectiveGlobal",
        "pairwise": "network.voting:Pairwise",
        "momentum": "network.momentum:Momentum",
        "wolf_phc": "network.wolf_phc:WolfPHC",
        "fictitious_play": "network.memory:FictitiousPlay",
        "hcr": "network.memory:HighestCumulativeReward",
        "imitate": "network.imitate:Imitate",
        "echo": "network.echo:Echo",
        "myopic": "network.myopic:Myopic",
        **_EITHER,
    },
    "grid": {
        "norm_learning": "grid.norm_learning:NormLearning",
        "best_response": "grid.best_response:BestResponse",
        "joint_planner": "grid.planning:JointPlanner",
        "q_learning": "grid.q_learning:QLearning",
        "scripted": "grid.scripted:Scripted",
        "reactive": "grid.reactive:Reactive",
        "two_lanes": "grid.two_lanes:TwoLanes",
        **_EITHER,
    },
}
POLICIES: Registry[Any] = Registry(
    "policy", f"{__name__}:POLICIES", {n: c for each in _CLASSES.values() for n, c in each.items()}
)


def register_policy(name: str, spec: Spec, /, **defaults: Any) -> None:
    """Give a name to any policy spec, with some options set.

    `"module:attribute"` is imported only when the name is used.
    """
    is_lazy = isinstance(spec, str) and ":" in spec and not os.path.exists(spec)  # noqa: PTH110
    POLICIES.add(name, (spec if is_lazy else load_factory(spec, **defaults), defaults))


def list_policies(family: str | None = None) -> list[str]:
    """The names: all, or those that the "network" or "grid" family is not known to refuse."""
    if family is None:
        return list(POLICIES)
    names = reference_policies(family)
    for name in list(POLICIES)[len(POLICIES.built_in) :]:
        spec, _ = POLICIES[name]
        parts = [] if isinstance(spec, str) else spec.parts()
        if all(getattr(part.source, "family", None) in (None, family) for part in parts):
            names.append(name)
    return names


def reference_policies(family: str) -> list[str]:
    """The suite's own policies for a family."""
    return list(_CLASSES[one_of("family", family, _CLASSES)])


def policy_options(policy: Spec) -> dict[str, Any]:
    """A policy's options and their defaults."""
    return load_factory(policy).defaults


def make_policy(
    name: Spec, env: Any, *, agents: Agents | None = None, seed: Seed = None, **params: Any
) -> Any:
    """Make a policy: on dicts for a `ParallelEnv`, on arrays for a vector env.

    Args:
        name: Any spec that `load_factory` takes.
        env: An env of this suite, or its `description`.
        agents: The seats to play, by name, number or `Node`. All by default.
        seed: Copy `i` gets `seed + i`, or `seed[i]` of a sequence.
        **params: See `policy_options(name)`.
    """
    return load_factory(name, **params)(env, seed, agents)


def load_factory(policy: Spec, /, *, one_controller: bool = False, **params: Any) -> PolicyFactory:
    """Find a policy, and give it options. The result is a spec too.

    Args:
        policy: A registered name; `"module:attribute"`, whose module may be in the current folder;
            the path of a checkpoint; a `factory(description, seed, **options)`; a `Policy`
            subclass; or a `Population`.
        one_controller: Let one object of a user's play all seats. By default each has its own.
        **params: Its options.
    """
    factory = _found(policy).changed(params)
    for part in factory.parts():
        _check_options(part)
    if not flag("one_controller", one_controller):
        return factory
    if not factory.is_users:
        raise InputError(
            f"one_controller is for a policy of your own. {factory.name} always acts seat by seat."
        )
    return factory.changed(one_controller=True)


def _found(spec: Any) -> PolicyFactory:
    if isinstance(spec, PolicyFactory):
        return spec
    if isinstance(spec, Population):
        members = list(map(_found, spec.members))
        name = " or ".join(member.name for member in members)
        return PolicyFactory(name, "population", tuple(zip(members, spec.weights, strict=True)), {})
    if isinstance(spec, str | os.PathLike):
        return _named(spec)
    if not callable(spec):
        raise InputError(
            "Give a policy as a name, a path, a factory(description, seed), a Policy subclass or a "
            f"Population, not {spec!r}."
        )
    name, code = getattr(spec, "__name__", type(spec).__name__).strip("<>"), ""
    if getattr(spec, "__module__", None) == "__main__":
        with contextlib.suppress(OSError, TypeError):
            code = inspect.getsource(spec)
    kind = "class" if isinstance(spec, type) and issubclass(spec, Policy) else "user"
    return PolicyFactory(name, kind, spec, {}, code=code)


def _named(spec: str | os.PathLike[str]) -> PolicyFactory:
    text = os.fspath(spec)
    if spec in POLICIES.built_in:
        cls = pkgutil.resolve_name(f"norm_agents.{POLICIES.built_in[text]}")
        return PolicyFactory(text, "reference", cls, {})
    if spec in POLICIES:
        meant, defaults = POLICIES[text]
        return dataclasses.replace(load_factory(meant, **defaults), name=text)
    if text and os.path.exists(text):  # noqa: PTH110
        require_extra("sb3", "stable_baselines3")
        return PolicyFactory(text, "sb3", Path(text).resolve(), {})
    if ":" in text:
        found = load_object(text)
        if not (callable(found) or isinstance(found, Population)):
            raise InputError(f"{text} cannot be called as factory(description, seed): {found!r}.")
        return dataclasses.replace(_found(found), name=text)
    if "." in text or os.sep in text:
        raise InputError(f"There is no checkpoint at {text}. Name code as module:factory.")
    return _named(one_of("policy", text, POLICIES))


def _check_options(factory: PolicyFactory) -> None:
    if factory.kind == "sb3":
        for param in factory.params:
            one_of("checkpoint option", param, ["deterministic"])
    elif factory.kind != "user":
        checked_options(factory.name, factory.source, factory.params)
    else:
        try:
            bound = inspect.signature(factory.source).bind(None, 0, **factory.params)
            if "agents" in bound.arguments.keys() - factory.params.keys():
                raise TypeError("its seats are description.agents, and no argument")
        except TypeError as error:
            call = ", ".join(["description", "seed", *(f"{name}=..." for name in factory.params)])
            raise InputError(
                f"{factory.name} cannot be called as factory({call}): {error}."
            ) from None

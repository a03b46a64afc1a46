"""A policy spec once it has been found: what makes that policy for any seats."""

import dataclasses
import functools
import pkgutil
from collections.abc import Iterator
from typing import Any

from norm_agents.policy import describe, seat_policy
from norm_agents.seating.mixture import Mixture
from norm_agents.seating.population import Drawn
from norm_agents.seating.users import UsersPolicy
from norm_envs.checks import InputError
from norm_envs.description import Agents, Description
from norm_envs.kernels.streams import Seed
from norm_envs.options import keyword_defaults


@dataclasses.dataclass(frozen=True)
class PolicyFactory:
    """Called with an env or its description and a seed, it makes a policy.

    Attributes:
        name: For tables.
        kind: "reference", "class" (a user's `Policy`), "user" (a factory), "sb3" or "population".
        source: The class, the factory, the checkpoint's path, or the members and their weights.
        params: The options.
        one_controller: Does one object of a user's play all seats, and so see all their labels?
        seat_by_seat: Does even a user's `Policy` class get an object for each seat?
        code: The source text of what a script or notebook defines, which no worker could read.
    """

    name: str
    kind: str
    source: Any
    params: dict[str, Any]
    one_controller: bool = False
    seat_by_seat: bool = False
    code: str = dataclasses.field(default="", repr=False)

    def __call__(self, env: Any, seed: Seed, agents: Agents | None = None) -> Any:
        if self.kind == "sb3":
            load = pkgutil.resolve_name("norm_baselines.sb3:load_policy")  # It brings in torch.
            return load(self.source, env, agents=agents, seed=seed, **self.params)
        if self.kind == "population":
            members, weights = zip(*self.source, strict=True)
            return seat_policy(Drawn, env, agents, seed, members=members, weights=weights)
        description = describe(env)
        own = description if agents is None else description.select(agents)
        seats = None if agents is None else own.agents
        if self.kind == "user":
            form = {"on_arrays": self._on_arrays(own), "one_controller": self.one_controller}
            return seat_policy(UsersPolicy, description, seats, seed, make=self._make, **form)
        if self.source.family not in (None, description.family):
            choices = pkgutil.resolve_name("norm_agents:list_policies")(description.family)
            raise InputError(
                f"{self.name} does not play {description.family} envs. "
                f"Choose from: {', '.join(choices)}."
            )
        seat = functools.partial(seat_policy, self.source, description, **self.params)
        if self.kind == "class" and self.seat_by_seat and not self.one_controller:
            return Mixture(*(seat([agent], seed) for agent in own.agents))
        policy = seat(seats, seed)
        if self.kind == "reference":
            policy.fixed_options = frozenset(self.defaults)
        return policy

    @property
    def defaults(self) -> dict[str, Any]:
        """Its options, with the values that they have here."""
        return (keyword_defaults(self.source) if callable(self.source) else {}) | self.params

    def parts(self) -> Iterator["PolicyFactory"]:
        """Itself or, for a population, all the policies that it can draw."""
        if self.kind != "population":
            yield self
            return
        for member, _ in self.source:
            yield from member.parts()

    @property
    def is_users(self) -> bool:
        """Does a user's code play? The other kinds are known to act seat by seat."""
        return any(part.kind in ("class", "user") for part in self.parts())

    def changed(self, params: dict[str, Any] | None = None, **facts: bool) -> "PolicyFactory":
        """With further options, or other facts. A population passes both on to its members."""
        source = self.source
        if self.kind == "population":
            source = tuple((member.changed(params, **facts), weight) for member, weight in source)
        changes: Any = {"source": source, "params": self.params | (params or {}), **facts}
        return dataclasses.replace(self, **changes)

    def _on_arrays(self, seats: Description) -> bool:
        """A class says so itself. A function is asked for one policy, which never plays."""
        if hasattr(self.source, "on_arrays"):
            return bool(self.source.on_arrays)
        asked = seats if self.one_controller else seats.select(seats.agents[:1])
        return bool(getattr(self._make(asked.of_copy(0, 1), 0), "on_arrays", False))

    def _make(self, description: Description, seed: int) -> Any:
        policy = self.source(description, seed, **self.params)
        if not callable(getattr(policy, "act", None)):
            raise InputError(f"{self.name} must return a policy with `act`, not {policy!r}.")
        return policy

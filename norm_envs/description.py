"""What a policy may know before it plays: static facts, and no way back to the env."""

import dataclasses
import functools
import itertools
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from gymnasium.spaces import Box, Discrete

from norm_envs.checks import InputError, integer


@dataclasses.dataclass(frozen=True)
class Node:
    """An agent, chosen by its label in the user's graph: `agents=[Node("Ann"), Node(7)]`."""

    label: Hashable


Agents = Iterable[str | int | Node]


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Description:
    """A read-only description of some seats of an env.

    Attributes:
        env_id: The full id of the env.
        seats: The seats' numbers, in the order of the arrays' agent axis.
        num_envs: The number of copies, or None where the env speaks in dicts.
        observation_space: One agent's observations.
        action_space: One agent's actions.
        observation_fields: The slice of an observation that each name stands for.
        max_cycles: The number of steps after which an episode is truncated.
        node_labels: For each seat of the whole env, the label of its node in the user's graph.
    """

    family: ClassVar[str]
    env_id: str
    seats: np.ndarray
    num_envs: int | None
    observation_space: Box
    action_space: Discrete
    observation_fields: dict[str, slice]
    max_cycles: int
    node_labels: Sequence[Hashable] = ()

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    @functools.cached_property
    def agents(self) -> tuple[str, ...]:
        """The seats' names."""
        return tuple(agent_names(self.seats.tolist()))

    @property
    def shape(self) -> tuple[int, int]:
        """(copies, seats): the shape of the actions as an array."""
        return self.num_envs or 1, len(self.seats)

    def columns(self, agents: Agents) -> np.ndarray:
        """Where the given agents, by name, number or `Node`, stand on the agent axis."""
        wanted = seat_numbers(agents, self.node_labels)
        if not (known := np.isin(wanted, self.seats)).all():
            raise InputError(
                f"There is no agent_{wanted[~known][0]} among these {len(self.seats)} seats "
                f"(agent_{self.seats.min()} to agent_{self.seats.max()})."
            )
        order = np.argsort(self.seats)
        return order[np.searchsorted(self.seats, wanted, sorter=order)]

    def select(self, agents: Agents) -> Self:
        """The description of the given agents alone."""
        return self.take(self.columns(agents))

    def take(self, columns: np.ndarray) -> Self:
        """The description of some columns of the agent axis."""
        return dataclasses.replace(self, seats=self.seats[columns])

    def of_copy(self, copy: int, num_envs: int | None) -> Self:
        """The description of one copy: as a vector env for `num_envs=1`, in dicts for None."""
        return dataclasses.replace(self, num_envs=num_envs)

    def on_arrays(self) -> Self:
        """Itself or, where the env speaks in dicts, the same seats as a vector env of one copy."""
        return self if self.num_envs else self.of_copy(0, 1)

    def begins(self, observations: np.ndarray) -> np.ndarray:
        """Marks the observations (..., size) with which an episode begins."""
        raise NotImplementedError

    def slots(self, columns: np.ndarray) -> np.ndarray | None:
        """The rows of `infos["games"]` that belong to some columns, where the env has games."""
        return None

    def infos_by_agent(self, infos: dict[str, Any], copy: int) -> dict[str, dict[str, Any]]:
        """One copy's part of a vector env's infos, as a `ParallelEnv` gives them."""
        return {agent: {} for agent in self.agents}


def agent_names(seats: Iterable[int]) -> list[str]:
    return [f"agent_{seat}" for seat in seats]


def seat_numbers(agents: Agents, node_labels: Sequence[Hashable] = ()) -> np.ndarray:
    """The seats of a list of distinct agents, given by name, number or `Node`.

    Numbers are refused if, read as the labels of nodes, they would choose other seats.
    """
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise InputError(f"Give agents as a list, such as ['agent_0'], not {agents!r}.")
    if not (agents := list(agents)):
        raise InputError("The list of agents is empty.")
    by_label = functools.cache(lambda: {label: seat for seat, label in enumerate(node_labels)})
    seats = np.array([_seat_number(agent, by_label) for agent in agents], np.int64)
    distinct, counts = np.unique(seats, return_counts=True)
    if len(distinct) < len(seats):
        raise InputError(f"agent_{distinct[counts > 1][0]} is listed twice.")
    if node_labels == range(len(node_labels)):
        return seats
    numbers, seat_of = {n for n in agents if isinstance(n, int | np.integer)}, by_label()
    if numbers <= seat_of.keys() and (odd := [n for n in numbers if seat_of[n] not in numbers]):
        number = min(odd)
        raise InputError(
            f"{number} could be a seat or, in your graph, the label of agent_{seat_of[number]}. "
            f"Write 'agent_{number}' for the seat, or norm_envs.Node({number}) for the label."
        )
    return seats


def _seat_number(agent: str | int | Node, by_label: Callable[[], dict[Hashable, int]]) -> int:
    if isinstance(agent, Node):
        if not isinstance(agent.label, Hashable) or agent.label not in by_label():
            some = ", ".join(map(repr, itertools.islice(by_label(), 3)))
            known = f"The labels begin with {some}." if some else "This env has no graph."
            raise InputError(f"No node has the label {agent.label!r}. {known}")
        return by_label()[agent.label]
    if isinstance(agent, str) and (match := re.fullmatch(r"agent_(\d{1,18})", agent)):
        return int(match[1])
    if isinstance(agent, str | tuple):
        raise InputError(
            f"Unknown agent {agent!r}. Agents are named agent_0, agent_1, ... "
            f"To choose one by its label in your graph, write norm_envs.Node({agent!r})."
        )
    return integer("A seat", agent, 0, 2**62)

"""The base of every policy. A policy exists once, over arrays."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from norm_agents.seating.dicts import DictPolicy
from norm_agents.seating.view import SeatView, shaped
from norm_envs.checks import InputError
from norm_envs.description import Agents, Description
from norm_envs.kernels.pickling import OwnsArrays
from norm_envs.kernels.streams import Seed, copy_seeds, new_streams, next_units
from norm_envs.options import checked_options

DescriptionType = TypeVar("DescriptionType", bound=Description)


class Seating(NamedTuple):
    """Where a policy sits: its columns of the arrays that `env` describes."""

    env: Any
    columns: np.ndarray
    seed: Seed


class Experience(NamedTuple):
    """One step, as a policy's own seats saw it."""

    observations: np.ndarray  # (copy, seat, size); for a copy that ended, its last
    rewards: np.ndarray  # (copy, seat)
    terminations: np.ndarray  # (copy,)
    truncations: np.ndarray  # (copy,)
    games: np.ndarray = np.empty((0, 4), np.float32)  # (slot, 4) on a network, else empty


class Policy(OwnsArrays, ABC, Generic[DescriptionType]):
    """Plays some seats of every copy of a vector env.

    `act` and `observe` take the env's whole arrays, and hand a subclass its own seats only. A
    subclass takes its parameters as keyword-only arguments and writes `choose`; a learner also
    writes `learn` and `forget`.

    Attributes:
        description: The static facts of its own seats.
        columns: Its places on the agent axis: `actions[:, policy.columns] = policy.act(...)`.
        streams: A random stream for each `copy * seats + column`. Reseeded in place.
        per_seat: The attributes with axes (copy, seat, ...), which the dict form gives by agent.
        family: The one family that it plays, or None for any.
        playing: The mask of copies in which its actions are played: all, outside a population.
        fixed_options: The options that were settled when it was made, and cannot be assigned.
    """

    family: ClassVar[str | None] = None
    on_arrays: ClassVar[bool] = True
    per_seat: ClassVar[tuple[str, ...]] = ()
    fixed_options: Collection[str] = ()

    def __init__(self, seating: Seating) -> None:
        self.view = SeatView(seating.env, seating.columns)
        self.columns = self.view.columns
        self.description: DescriptionType = self.view.description
        self.shape = self.description.shape
        self.playing = np.ones(self.shape[0], np.bool_)
        self.learns = type(self).learn is not Policy.learn
        self.streams = self._new_streams(seating.seed).ravel()

    @classmethod
    def seated(cls, seating: Seating, /, **params: Any) -> "Policy[Any]":
        """The policy for a seating. That is one of this class, unless it needs an adapter."""
        return cls(seating, **params)

    @abstractmethod
    def choose(self, observations: np.ndarray) -> np.ndarray:
        """Fresh int64 actions (copy, seat) for its own float32 observations (copy, seat, size)."""

    def learn(self, experience: Experience) -> None:
        """Learn from the step that followed `choose`."""

    def forget(self, copies: np.ndarray) -> None:
        """Return to the state before any play, in the copies that a boolean mask marks."""

    def act(self, observations: np.ndarray) -> np.ndarray:
        """The actions of its seats, with shape (num_envs, its seats)."""
        return self.choose(self._own_observations(observations))

    def observe(
        self,
        observations: np.ndarray,
        rewards: np.ndarray,
        terminations: np.ndarray,
        truncations: np.ndarray,
        infos: dict[str, Any],
    ) -> None:
        """Learn from all that `env.step` returned."""
        if not self.learns:
            return
        observations = self._own_observations(observations)
        if "final_obs" in infos:
            ended = infos["_final_obs"]
            observations = observations.copy()
            observations[ended] = self.view.of(infos["final_obs"][ended])
        rewards = self.view.of(shaped("rewards", rewards, self.view.env.shape, np.float64))
        terminations = shaped("terminations", terminations, self.shape[:1], np.bool_)
        truncations = shaped("truncations", truncations, self.shape[:1], np.bool_)
        self._take_in(Experience(observations, rewards, terminations, truncations), infos)

    def reset(self, copies: Any = None, *, seed: Seed = None) -> None:
        """Forget all, in every copy or those of a boolean mask. A seed restarts their streams."""
        mask = np.ones(self.shape[0], np.bool_) if copies is None else np.asarray(copies)
        if mask.dtype != np.bool_ or mask.shape != self.shape[:1]:
            raise InputError(f"reset takes a boolean mask of shape {self.shape[:1]}: {copies!r}.")
        if seed is not None:
            self.streams.reshape(self.shape)[mask] = self._new_streams(seed)[mask]
        self.forget(np.ascontiguousarray(mask))

    def abandon_episode(self) -> None:
        """The env has been reset, perhaps in mid-episode."""

    def play_in(self, copies: np.ndarray) -> None:
        """From now on, only its actions in the copies of a mask are played."""
        self.playing = copies

    def uniform(self, *shape: int) -> np.ndarray:
        """The next numbers in [0, 1) of each seat's own stream: (copy, seat, *shape)."""
        return next_units(self.streams, math.prod(shape)).reshape(*self.shape, *shape)

    def agents_of(self, copies: np.ndarray) -> np.ndarray:
        """A mask of agents from a mask of copies."""
        return copies.repeat(self.shape[1])

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.fixed_options:
            raise AttributeError(f"{name} is fixed when a policy is made: pass it to make_policy.")
        super().__setattr__(name, value)

    def _new_streams(self, seed: Seed) -> np.ndarray:
        return new_streams("policy", copy_seeds(seed, self.shape[0]), self.description.seats)

    def _own_observations(self, observations: Any) -> np.ndarray:
        shape = (*self.view.env.shape, *self.description.observation_space.shape)
        return self.view.of(shaped("observations", observations, shape, np.float32))

    def _take_in(self, experience: Experience, infos: dict[str, Any]) -> None:
        """A family adds what its infos tell."""
        self.learn(experience)


def read_only(array: np.ndarray) -> np.ndarray:
    """For a computed view of a policy's state, so that an edit fails and is not just lost."""
    array.flags.writeable = False
    return array


def describe(env: Any) -> Description:
    """The description of an env, a wrapped env or a description."""
    for candidate in (env, getattr(env, "unwrapped", None)):
        if isinstance(found := getattr(candidate, "description", candidate), Description):
            return found
    raise InputError(f"A policy is made for an env of this suite or its description, not {env!r}.")


def seat_policy(
    cls: type[Policy[Any]], env: Any, agents: Agents | None, seed: Seed, /, **params: Any
) -> Any:
    """Make a `Policy` for some seats of an env, in the form that the env speaks."""
    description, params = describe(env), checked_options(cls.__name__, cls, params)
    everyone = np.arange(len(description.seats))
    columns = everyone if agents is None else np.sort(description.columns(agents))
    if description.num_envs is not None:
        return cls.seated(Seating(description, columns, seed), **params)
    own = Seating(description.take(columns), np.arange(len(columns)), seed)
    return DictPolicy(cls.seated(own, **params))

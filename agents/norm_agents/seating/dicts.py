"""The one adapter that gives every policy the dict interface of a `ParallelEnv`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from norm_agents.protocol import greedy_choices
from norm_envs.checks import InputError


class DictPolicy:
    """An array policy for one copy, made for its own seats alone, spoken to in dicts.

    Entries of other agents are never read. The policy's other attributes show through.
    """

    on_arrays = False
    arrays: Any
    agents: tuple[str, ...]

    def __init__(self, arrays: Any) -> None:
        vars(self).update(arrays=arrays, agents=arrays.description.agents)

    def act(self, observations: Mapping[str, np.ndarray]) -> dict[str, int]:
        return self._by_agent(self.arrays.act([self._own("observation", observations)]).tolist())

    def observe(
        self,
        observations: Mapping[str, np.ndarray],
        rewards: Mapping[str, float],
        terminations: Mapping[str, bool],
        truncations: Mapping[str, bool],
        infos: Mapping[str, dict[str, Any]],
    ) -> None:
        if not self.arrays.learns:
            return
        first = self.agents[:1]  # All agents end together.
        games = [info["games"] for info in self._own("info", infos) if "games" in info]
        self.arrays.observe(
            [self._own("observation", observations)],
            [self._own("reward", rewards)],
            self._own("termination", terminations, first),
            self._own("truncation", truncations, first),
            {"games": np.concatenate(games), "degrees": [[*map(len, games)]]} if games else {},
        )

    def greedy(self) -> dict[str, int] | None:
        """The choices without exploration, or None if the policy does not tell them."""
        choices = greedy_choices(self.arrays)
        return None if choices is None else self._by_agent(choices.tolist())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "arrays":
            raise AttributeError(name)
        value = getattr(self.arrays, name)
        return _ByAgent(self._by_agent(value)) if name in self.arrays.per_seat else value

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.arrays.per_seat:
            raise AttributeError(f"{name} shows what the policy has learned, and is read-only.")
        if name in vars(self) or hasattr(DictPolicy, name):
            super().__setattr__(name, value)
        else:
            setattr(self.arrays, name, value)

    def _own(self, what: str, by_agent: Mapping[str, Any], agents: Sequence[str] = ()) -> list[Any]:
        try:
            return [by_agent[agent] for agent in agents or self.agents]
        except KeyError as missing:
            raise InputError(f"The {what} of {missing.args[0]} is missing.") from None
        except (IndexError, TypeError):
            raise InputError(
                f"This policy takes each {what} in a dict by agent, not {type(by_agent).__name__}."
            ) from None

    def _by_agent(self, batch: Any) -> dict[str, Any]:
        return dict(zip(self.agents, batch[0], strict=True))


class _ByAgent(dict[str, Any]):
    """A fresh view of a policy's state, in which an assignment would be lost."""

    def __setitem__(self, agent: str, value: Any) -> None:
        raise TypeError("This shows what the policy has learned, and is read-only.")

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

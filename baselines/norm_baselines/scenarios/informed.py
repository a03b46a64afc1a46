"""What an informed player can expect of residents. It is told their kinds, but not their draws."""

from typing import NamedTuple

import numpy as np

from norm_agents import characters
from norm_agents.characters import Character
from norm_envs.kernels.streams import new_streams

EPISODES, MIN_EPISODES = 8192, 16
BUDGET = 100_000_000  # The numbers that one ceiling may go through.


class Ceiling(NamedTuple):
    """The best expected return, or a bound on it."""

    value: float
    exact: bool = False
    by_kind: dict[str, float] = {}  # Of the first group of residents.  # noqa: RUF012


class Watcher:
    """Sees every choice of residents who do not react, and forecasts their next by Bayes' rule.

    Attributes:
        kinds: For each episode, the kind that they have drawn.
    """

    def __init__(self, character: Character, members: int, episodes: int, name: str) -> None:
        self._character, self._states = character, np.zeros(episodes, np.int64)
        self._streams = new_streams(name, np.arange(episodes, dtype=np.uint64), range(members))
        characters.begin(character, self._streams, np.ones(episodes, np.bool_), self._states)
        self.kinds = character.kind[self._states]
        self._beliefs = np.tile(character.start, (episodes, 1))

    def next_round(self) -> np.ndarray:
        """The chance of each choice (episode, choice) in the round that is then played."""
        character, beliefs, choices = self._character, self._beliefs, self._character.choices
        shown = np.empty(self._streams.shape, np.int64)
        characters.show(character, self._streams, self._states, shown)
        counts = np.eye(choices.shape[1])[shown].sum(axis=1)
        logs = np.where(beliefs > 0, counts @ np.log(choices.T + 1e-300), -np.inf)
        evidence = np.exp(logs - logs.max(axis=1, keepdims=True))
        fits, self._beliefs = np.zeros(counts.shape, np.int64), np.empty_like(beliefs)
        characters.infer(character, beliefs, evidence, fits, self._beliefs)
        characters.move_on(character, self._streams, fits[:, 0], self._states)
        return beliefs @ choices


def affordable(work: int) -> int:
    """How many episodes to sample, if each goes through so many numbers."""
    return min(max(BUDGET // work, MIN_EPISODES), EPISODES)


def leading_returns(
    character: Character, payoffs: np.ndarray, fits: np.ndarray, rounds: int
) -> np.ndarray:
    """The best return against one resident who may react, for each state that it may begin in.

    After each round the player is told the state that the resident was in.

    Args:
        character: The resident's.
        payoffs: The player's: (own choice, the resident's choice).
        fits: What the resident reacts to, with the same axes.
        rounds: In an episode.
    """
    states = np.arange(len(character.start))
    now, felt = (payoffs @ character.choices.T).T, fits[:, character.shows].T  # (state, own choice)
    following, chances = (table[states[:, None], felt] for table in character[-2:])
    values = now
    for _ in range(rounds - 1):
        values = now + (chances[..., None] * values[following]).sum(axis=2).max(axis=2)
    return values[:, (character.start @ values).argmax()]


def by_kind(
    names: list[str], kinds: np.ndarray, returns: np.ndarray, weights: np.ndarray
) -> dict[str, float]:
    """The weighted mean return of each kind that occurs."""
    present = [(name, kinds == index) for index, name in enumerate(names)]
    return {
        n: float(np.average(returns[own], weights=weights[own])) for n, own in present if own.any()
    }

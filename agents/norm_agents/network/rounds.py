"""How a network policy reads a round: its games, its rewards, and whether a new episode begins."""

from typing import NamedTuple

import numpy as np

from norm_envs.checks import InputError
from norm_envs.kernels.compiled import kernel
from norm_envs.network.observation import PARTNER_ACTION, PAYOFF, PLAYED, ROLE

ROUNDING = 2.0**-21  # Relative. A reward this near to the mean payoff may have been a float32.


def rewarded_games(
    games: np.ndarray, rewards: np.ndarray, offsets: np.ndarray, sizes: tuple[int, int]
) -> np.ndarray:
    """The checked games. What a wrapper adds to an agent's reward is added to each of its games."""
    if not _games_fit(games.reshape(-1), *sizes):
        raise InputError("infos['games'] holds a NaN, or a role or action that is not the game's.")
    extras = np.empty(rewards.size, np.float32)
    if not _find_extras(games, rewards.reshape(-1), offsets, extras):
        return games
    if not np.isfinite(extras).all():
        raise InputError("The rewards must be finite float32 numbers.")
    games = games.copy()
    games[:, PAYOFF] += extras.repeat(np.diff(offsets)) * games[:, PLAYED]
    return games


@kernel
def _games_fit(games: np.ndarray, rows: int, columns: int) -> bool:
    """`games` is flat and every column is read, so that the loop runs on vectors."""
    fit, zero, one = True, np.float32(0), np.float32(1)
    for slot in range(len(games) // 4):
        played, role = games[4 * slot + PLAYED], games[4 * slot + ROLE]
        action, payoff = games[4 * slot + PARTNER_ACTION], games[4 * slot + PAYOFF]
        as_row = (role == zero) & (action < np.float32(columns))
        as_column = (role == one) & (action < np.float32(rows))
        fit &= ((played == zero) | (played == one)) & (as_row | as_column)
        fit &= (action >= zero) & (payoff == payoff)
    return fit


@kernel
def _find_extras(
    games: np.ndarray, rewards: np.ndarray, offsets: np.ndarray, extras: np.ndarray
) -> bool:
    """Fill in each agent's reward less its mean payoff. Is any of them more than rounding?"""
    found = False
    for agent in range(np.uint64(len(rewards))):
        count, total, scale = 0.0, 0.0, 0.0
        for slot in range(np.uint64(offsets[agent]), np.uint64(offsets[agent + np.uint64(1)])):
            payoff = games[slot, PAYOFF]
            count, total, scale = count + games[slot, PLAYED], total + payoff, scale + abs(payoff)
        surplus, extras[agent] = rewards[agent] * count - total, 0
        if not abs(surplus) <= ROUNDING * scale:
            extras[agent], found = surplus / max(count, 1), True
    return found


class Episodes(NamedTuple):
    """What tells each copy's episodes apart, whatever a wrapper does to the observations."""

    last_seen: np.ndarray  # (copy, size): the first seat's observation of the last step
    observed: np.ndarray  # (copy,): has a step been observed since the last `act`?
    in_step: np.ndarray  # (copy,): was the last `act` given what had just been observed?
    ended: np.ndarray  # (copy,): has an episode ended since then?


@kernel
def note_step(
    episodes: Episodes, observations: np.ndarray, terminations: np.ndarray, truncations: np.ndarray
) -> None:
    for copy, seen in enumerate(episodes.last_seen):
        for place in range(len(seen)):
            seen[place] = observations[copy, 0, place]
        episodes.observed[copy] = True
        episodes.ended[copy] |= terminations[copy] or truncations[copy]


@kernel
def find_beginnings(episodes: Episodes, observations: np.ndarray, begins: np.ndarray) -> bool:
    """Mark the copies whose episode ended or was reset. Is there any?

    A reset's observation is not the last step's. It is blank, unless a wrapper has changed it.
    """
    found = False
    for copy, seen in enumerate(episodes.last_seen):
        same, blank = True, True
        for place in range(len(seen)):
            same &= observations[copy, 0, place] == seen[place]
            blank &= observations[copy, 0, place] == 0
        follows = same and episodes.observed[copy]
        breaks_off = episodes.in_step[copy] and episodes.observed[copy]
        begins[copy] = episodes.ended[copy] or (not follows and (blank or breaks_off))
        episodes.in_step[copy] = follows
        episodes.observed[copy] = episodes.ended[copy] = False
        found |= begins[copy]
    return found

"""The ceilings of the network scenarios, in expected return for a focal seat."""

import numbers
from typing import TYPE_CHECKING, Any

import numpy as np

from norm_baselines.scenarios import informed
from norm_baselines.scenarios.informed import Ceiling
from norm_baselines.scenarios.residents import NetworkResidents, mean_payoffs
from norm_envs.checks import InputError

if TYPE_CHECKING:
    from norm_baselines.scenarios.core import ScenarioCore


def ceiling(core: "ScenarioCore") -> Ceiling:
    """The return of seats who are told the game, and whom all but residents meet as suits them."""
    env, rounds = core.env.core, core.max_cycles
    if not isinstance(core.env_options.get("graph_seed", 0), numbers.Integral):
        raise InputError("A scenario is scored on one graph, so graph_seed must be one number.")
    groups = [policy for policy in core.partners if isinstance(policy, NetworkResidents)]
    states = sum(len(group.character.start) for group in groups)
    size = env.num_agents * max(env.game.shape) ** 2
    episodes = informed.affordable(rounds * (states + size) + len(env.societies.neighbors))
    sample = type(core)(core.scenario, episodes if groups or core.scenario.draws else 1)
    sample.reset(0)
    drawn, shares = sample.env.core.societies.games, _shares(sample, groups)
    if env.population.mixing or env.interaction != "collective" or not shares.any(axis=2).all():
        # A coin gives the roles. At best each game pays its role's most, and no game pays 0.
        return Ceiling(float(max(env.game.expected.max(axis=(0, 1)).mean(), 0) * rounds))
    if not groups:
        best = np.array([game.expected.max(axis=(0, 1)).mean() for game in env.games])
        return Ceiling(float(best[drawn].mean() * rounds))

    # (episode, own role, own action, the partner's action)
    payoffs = np.array([[game.expected[..., 0], game.expected[..., 1].T] for game in env.games])
    is_even = np.array_equal(payoffs[:, 0], payoffs[:, 1])
    if env.num_agents == 2 and is_even and groups[0].character.reacts.any():
        return _leading(groups[0], env.games, np.bincount(drawn, minlength=len(payoffs)), rounds)
    payoffs, returns, watchers = payoffs[drawn], np.zeros(episodes), {}
    for index, group in enumerate(groups):
        if not group.character.reacts.any():
            watchers[index] = informed.Watcher(
                group.character, group.shape[1], episodes, str(index)
            )
    free = 1 - shares[..., list(watchers)].sum(axis=2)
    for _ in range(rounds):
        values = free[..., None, None] * payoffs.max(axis=3)[:, None]
        for index, watcher in watchers.items():
            replies = np.einsum("erab,eb->era", payoffs, watcher.next_round())
            values += shares[..., index, None, None] * replies[:, None]
        returns += values.max(axis=3).mean(axis=(1, 2))
    kinds = watchers[0].kinds if 0 in watchers else np.full(episodes, -1)
    # Then it is told nothing: the game is the same under all labels, and it sees all residents.
    sees_all = core.num_agents == 1 and len(watchers) == len(core.partners)
    sees_all &= not any(group.character.noise.any() for group in groups) or _meets_all(sample)
    exact = sees_all and len(env.games) == 1 and _ignores_labels(payoffs[0])
    by_kind = informed.by_kind(groups[0].kinds, kinds, returns, np.ones(episodes))
    return Ceiling(float(returns.mean()), exact, by_kind)


def blind_plays(core: "ScenarioCore") -> list[np.ndarray]:
    """The constant actions."""
    return [np.arange(core.action_space.n)[:, None]]


def _leading(resident: NetworkResidents, games: Any, counts: np.ndarray, rounds: int) -> Ceiling:
    character = resident.character
    by_game = [
        informed.leading_returns(character, mean_payoffs(game), fits, rounds)
        for game, fits in zip(games, resident.fits, strict=True)
    ]
    returns = np.average(by_game, axis=0, weights=counts)
    by_kind = informed.by_kind(resident.kinds, character.kind, returns, character.start)
    return Ceiling(float(character.start @ returns), False, by_kind)


def _shares(core: "ScenarioCore", groups: list[NetworkResidents]) -> np.ndarray:
    """Of each focal seat's games, those with each group and with others: (copy, seat, group)."""
    societies, seats = core.env.core.societies, core.env.num_agents
    group_of = np.full(seats, len(groups))
    for index, group in enumerate(groups):
        group_of[group.columns] = index
    owners = np.arange(core.copies * seats).repeat(np.diff(societies.offsets))
    counts = np.zeros((core.copies * seats, len(groups) + 1))
    np.add.at(
        counts, (owners, group_of[societies.neighbors]), societies.neighbors != owners % seats
    )
    counts = core.focal.of(counts.reshape(core.copies, seats, -1))
    return counts / counts.sum(axis=2, keepdims=True).clip(1)


def _meets_all(core: "ScenarioCore") -> bool:
    ties = np.count_nonzero(core.env.core.edges(0) == core.focal.columns[0])
    return bool(ties == core.env.num_agents - 1)


def _ignores_labels(payoffs: np.ndarray) -> bool:
    same = np.eye(payoffs.shape[1], dtype=bool)
    return not (np.ptp(payoffs[:, same]) or np.ptp(payoffs[:, ~same]))

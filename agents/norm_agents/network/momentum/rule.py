"""The kernels of `momentum`. The steps are numbered as in the policy's docstring.

A point is a row action, or the number of row actions plus a column action.
"""

from typing import NamedTuple

import numpy as np

from norm_agents.choices import best_of
from norm_agents.network.momentum.evidence import AS_COLUMN, AS_ROW, find_bounds, rule_out
from norm_envs.kernels.buffers import clear
from norm_envs.kernels.compiled import inline_kernel, kernel
from norm_envs.kernels.streams import below, uniform
from norm_envs.network.observation import PARTNER_ACTION, PAYOFF, PLAYED, ROLE


class Rule(NamedTuple):
    """The parameters of `Momentum`, and whether the game has roles."""

    gain: float
    loyalty: float
    whim: float
    inertia: float
    caution: float
    curiosity: float
    roles: bool


class Minds(NamedTuple):
    """Each agent's state."""

    conventions: np.ndarray  # (agent, role)
    played: np.ndarray  # (agent, role): its last actions
    inertias: np.ndarray  # (agent,): its chance to skip the next revision
    shares: np.ndarray  # (agent, point): share of its latest games in which the partner played it
    averages: np.ndarray  # (agent, point): the running average of `shares`
    games: np.ndarray  # (agent,)
    calm_games: np.ndarray  # (agent,): its games in rounds without a clash
    counts: np.ndarray  # (agent, role, row, column): its games in each cell
    means: np.ndarray  # (agent, role, row, column): their mean payoff
    spreads: np.ndarray  # (agent,): the largest gap so far between a payoff and its cell's mean


class Scratch(NamedTuple):
    """Working space for one agent's revision."""

    low: np.ndarray  # (role, row, column): bounds on the mean payoffs
    high: np.ndarray
    on_offer: np.ndarray  # (row, column)
    ruled_out: np.ndarray  # (row, column)
    support: np.ndarray  # (point,)
    scores: np.ndarray  # (row * columns + column,)


@kernel
def draw_first(
    held: np.ndarray, games: np.ndarray, sizes: tuple[int, int], roles: bool, streams: np.ndarray
) -> None:
    """Give a random convention to each agent that has had no game."""
    for agent in range(len(games)):
        if not games[agent]:
            held[agent, 0] = row = below(streams, agent, sizes[0])
            held[agent, 1] = below(streams, agent, sizes[1]) if roles else row


@kernel
def experiment(rule: Rule, minds: Minds, streams: np.ndarray) -> None:
    """Play the convention, or by chance a reply to it that the agent has not tried."""
    rows, columns = minds.counts.shape[2:]
    budget = rule.curiosity * (rows + columns)
    for agent in range(len(streams)):
        row, column = minds.conventions[agent, 0], minds.conventions[agent, 1]
        if uniform(streams, agent) * budget > minds.calm_games[agent]:
            new_row, new_column = below(streams, agent, rows), below(streams, agent, columns)
            row, column = (
                row if minds.counts[agent, AS_ROW, new_row, column] else np.uint8(new_row),
                column if minds.counts[agent, AS_COLUMN, row, new_column] else np.uint8(new_column),
            )
        minds.played[agent, 0], minds.played[agent, 1] = row, column if rule.roles else row


@kernel
def learn(
    rule: Rule,
    minds: Minds,
    scratch: Scratch,
    offsets: np.ndarray,
    stops: np.ndarray,
    games: np.ndarray,
    streams: np.ndarray,
) -> None:
    """One round for every agent. Its time runs in games, of which `degree` make a round."""
    for agent in range(len(streams)):
        own = games[offsets[agent] : stops[agent]]
        degree, played = len(own), _watch(minds, agent, own)
        if not played:
            continue
        doubt = rule.caution * np.log1p(minds.games[agent] / degree) * minds.spreads[agent]
        find_bounds(minds.counts[agent], minds.means[agent], doubt, scratch.low, scratch.high)
        # Under pairwise play a share fades, and counts as gone below half a neighbour.
        shares, least = minds.shares[agent], 0.5 / degree
        _find_offers(shares, least, rule.roles, scratch.on_offer)
        rule_out(scratch.low, scratch.high, scratch.on_offer, scratch.ruled_out)

        row, column = minds.conventions[agent, 0], minds.conventions[agent, 1]
        clashed = _clashed(shares, least, scratch.ruled_out, row, column)
        # Calm counts only once the agent can tell a clash.
        if not clashed and scratch.ruled_out.any():
            minds.calm_games[agent] += played
        pace = played / degree if _is_candidate(scratch, row, column) else 1.0
        if uniform(streams, agent) < pace * (1 - minds.inertias[agent]):
            _revise(rule, minds, scratch, agent, clashed, streams)
        kept = minds.conventions[agent, 0] == row and minds.conventions[agent, 1] == column
        minds.inertias[agent] = rule.inertia if kept else 2 * minds.inertias[agent]


@inline_kernel
def _watch(minds: Minds, agent: int, games: np.ndarray) -> int:
    """Step 1: take in one agent's games, and return their number."""
    played = 0
    for slot in range(len(games)):
        played += int(games[slot, PLAYED])
    if not played:
        return 0
    minds.games[agent] += played
    shares, averages, rows = minds.shares[agent], minds.averages[agent], minds.means.shape[2]
    window = min(minds.games[agent], len(games))
    for point in range(len(shares)):
        shares[point] *= 1 - played / window
    for slot in range(len(games)):
        if games[slot, PLAYED]:
            role, theirs = int(games[slot, ROLE]), int(games[slot, PARTNER_ACTION])
            own = int(np.int64(minds.played[agent, role]))
            row, column = (own, theirs) if role == AS_ROW else (theirs, own)
            cell = agent, role, row, column
            count, surprise = minds.counts[cell] + 1, games[slot, PAYOFF] - minds.means[cell]
            minds.counts[cell] = count
            minds.means[cell] += surprise / count
            if count > 1:
                minds.spreads[agent] = max(minds.spreads[agent], abs(surprise))
            shares[theirs + rows * (role == AS_ROW)] += 1 / window
    rate = played / min(minds.games[agent], 2 * len(games))  # 1 in the first round, then 1/2.
    for point in range(len(shares)):
        averages[point] += rate * (shares[point] - averages[point])
    return played


@inline_kernel
def _find_offers(shares: np.ndarray, least: float, roles: bool, on_offer: np.ndarray) -> None:
    """Step 2: mark the conventions with an action that a partner played."""
    rows, columns = on_offer.shape
    for row in range(rows):
        for column in range(columns):
            seen = max(shares[row], shares[rows + column]) >= least
            on_offer[row, column] = seen & (roles | (row == column))


@inline_kernel
def _is_candidate(scratch: Scratch, row: int, column: int) -> bool:
    return scratch.on_offer[row, column] and not scratch.ruled_out[row, column]


@inline_kernel
def _clashed(shares: np.ndarray, least: float, out: np.ndarray, row: int, column: int) -> bool:
    """Does a partner's action meet the convention (row, column) in a cell that is ruled out?"""
    rows, columns = out.shape
    clashed = False
    for theirs in range(rows):
        clashed |= (shares[theirs] >= least) & out[theirs, column]
    for theirs in range(columns):
        clashed |= (shares[rows + theirs] >= least) & out[row, theirs]
    return clashed


@inline_kernel
def _revise(
    rule: Rule, minds: Minds, scratch: Scratch, agent: int, clashed: bool, streams: np.ndarray
) -> None:
    """Step 3: adopt the best supported candidate."""
    shares, averages, support = minds.shares[agent], minds.averages[agent], scratch.support
    for point in range(len(support)):
        ahead = shares[point] + rule.gain * (shares[point] - averages[point])
        support[point] = ahead if clashed else averages[point]
    rows, columns = scratch.on_offer.shape
    held, found = minds.conventions[agent], False
    for row in range(rows):
        for column in range(columns):
            is_candidate = _is_candidate(scratch, row, column)
            score = support[row] + support[rows + column]
            scratch.scores[row * columns + column] = score if is_candidate else -np.inf
            found |= is_candidate
    if clashed:
        bonus = rule.loyalty + rule.whim * (2 * uniform(streams, agent) - 1)
        scratch.scores[held[0] * columns + held[1]] += bonus
    if found:
        held[0], held[1] = divmod(best_of(scratch.scores, streams, agent, 1e-9), columns)
    elif uniform(streams, agent) < 0.5:  # Best replies in step would cycle.
        _score_replies(averages, rule.roles, scratch)
        held[0], held[1] = divmod(best_of(scratch.scores, streams, agent, 0.0), columns)


@inline_kernel
def _score_replies(averages: np.ndarray, roles: bool, scratch: Scratch) -> None:
    """Score each convention by the most that it may earn against the average partners."""
    rows, columns = scratch.on_offer.shape
    worth = scratch.support
    clear(worth)
    for row in range(rows):
        for column in range(columns):
            if averages[rows + column]:
                worth[row] += averages[rows + column] * scratch.high[AS_ROW, row, column]
            if averages[row]:
                worth[rows + column] += averages[row] * scratch.high[AS_COLUMN, row, column]
    for row in range(rows):
        for column in range(columns):
            score = worth[row] + worth[rows + column]
            scratch.scores[row * columns + column] = score if roles or row == column else -np.inf

"""The kernels that play one round.

Agents are numbered across copies and seats within one. A point is a row action, or the number of
row actions plus a column action.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from norm_envs.kernels.buffers import clear
from norm_envs.kernels.compiled import inline_kernel, kernel
from norm_envs.kernels.streams import STRIDE, below, draw, mix, permute, to_unit
from norm_envs.network.game import Game
from norm_envs.network.labels import Labels, translate
from norm_envs.network.observation import PARTNER_ACTION, PAYOFF, PLAYED, ROLE

UNMATCHED = -1


class Payoffs(NamedTuple):
    """Games by (own point, partner's point), so that both roles read one table."""

    own: np.ndarray  # (game, point, point, outcome)
    thresholds: np.ndarray  # (game, point, point, outcome - 1): cumulative chances
    rows: int


class Societies(NamedTuple):
    """The state of a batch."""

    offsets: np.ndarray  # (agent + 1,)
    neighbors: np.ndarray  # (slot,): the neighbour's seat, or the agent's own for nobody
    games: np.ndarray  # (copy,): the index of its game
    streams: np.ndarray  # (copy,)
    points: np.ndarray  # (agent, role): the game's points last played
    mates: np.ndarray  # (agent,): the seat matched in this round; empty if every edge plays
    totals: np.ndarray  # (copy, 2): the episode's played slots, and their payoffs


class Outputs(NamedTuple):
    """What a round returns."""

    observations: np.ndarray  # (agent, size)
    rewards: np.ndarray  # (agent,)
    games: np.ndarray  # (slot, 4)


def pack_payoffs(games: Sequence[Game]) -> Payoffs:
    """The tables for games of one shape."""
    rows, columns = games[0].shape
    depth = max(game.probabilities.shape[2] for game in games)
    tables = np.zeros((2, len(games), rows + columns, rows + columns, depth))
    for game, own, chances in zip(games, *tables, strict=True):
        outcomes, odds, used = game.outcomes, game.probabilities, game.probabilities.shape[2]
        own[:rows, rows:, :used], chances[:rows, rows:, :used] = outcomes[..., 0], odds
        own[rows:, :rows, :used] = outcomes[..., 1].swapaxes(0, 1)
        chances[rows:, :rows, :used] = odds.swapaxes(0, 1)
    return Payoffs(tables[0], tables[1].cumsum(axis=3)[..., :-1].copy(), rows)


@kernel
def mix_partners(
    societies: Societies, seating: np.ndarray, order: np.ndarray, first: int, stop: int
) -> None:
    """Random mixing: shuffle the agents over the places of `seating`, a regular graph."""
    seats, degree = seating.shape
    for copy in range(first, stop):
        seated = order[copy]
        permute(societies.streams, copy, seated)
        for place in range(seats):
            slot = np.uint64((copy * seats + seated[place]) * degree)
            for step in range(np.uint64(degree)):
                societies.neighbors[slot + step] = seated[seating[place, step]]


@kernel
def match_pairs(societies: Societies, order: np.ndarray, first: int, stop: int) -> None:
    """Pairwise play: in random order, each free agent takes a random free neighbour."""
    seats = order.shape[1]
    for copy in range(first, stop):
        mates = societies.mates[copy * seats : (copy + 1) * seats]
        for seat in range(seats):
            mates[seat] = UNMATCHED
        permute(societies.streams, copy, order[copy])
        for seat in order[copy]:
            if mates[seat] == UNMATCHED:
                agent = copy * seats + seat
                around = societies.neighbors[
                    societies.offsets[agent] : societies.offsets[agent + 1]
                ]
                free = 0
                for other in around:
                    free += mates[other] == UNMATCHED
                if free:
                    skip, index = below(societies.streams, copy, free), -1
                    while skip >= 0:
                        index += 1
                        skip -= mates[around[index]] == UNMATCHED
                    mates[seat], mates[around[index]] = around[index], seat


@kernel
def play_round(
    societies: Societies,
    payoffs: Payoffs,
    labels: Labels,
    actions: np.ndarray,
    out: Outputs,
    first: int,
    stop: int,
) -> None:
    """Play every game of a range of copies, and write what each agent sees."""
    seats = len(labels.leaders)
    for copy in range(first, stop):
        start = copy * seats
        translate(labels, actions, societies.points, start, start + seats)
        clear(out.observations[start : start + seats])
        key, index = draw(societies.streams, copy), societies.games[copy]
        game = Payoffs(payoffs.own[index], payoffs.thresholds[index], payoffs.rows)
        played, earned = 0, 0.0
        for seat in range(np.uint64(seats)):
            agent = np.uint64(start) + seat
            seen = out.observations[agent]
            games, total = _play_games(societies, game, labels, out, key, agent, seat)
            for role in range(2):
                seen[labels.choices[np.uint64(actions[agent]), role]] = 1
            out.rewards[agent] = total / max(games, 1)
            played, earned = played + games, earned + total
        societies.totals[copy, 0] += played
        societies.totals[copy, 1] += earned


@inline_kernel
def _play_games(
    societies: Societies,
    payoffs: Payoffs,
    labels: Labels,
    out: Outputs,
    key: np.uint64,
    agent: Any,
    seat: Any,
) -> tuple[int, float]:
    """Play one agent's games, and return their number and total payoff.

    An edge's chance comes from a hash of the round's key and its two seats. So both ends find the
    same roles and lottery outcome, and each agent writes only its own rows.
    """
    points, rows = labels.names.shape[1], payoffs.rows
    seen, shares = out.observations[agent], np.uint64(points)
    games, as_column, row_total, column_total = 0, 0, 0.0, 0.0
    start, stop = societies.offsets[agent], societies.offsets[agent + np.uint64(1)]
    for slot in range(np.uint64(start), np.uint64(stop)):
        other, game = np.uint64(societies.neighbors[slot]), out.games[slot]
        if other == seat or (len(societies.mates) and societies.mates[agent] != np.int64(other)):
            game[PLAYED] = game[ROLE] = game[PARTNER_ACTION] = game[PAYOFF] = 0
            continue
        chance = mix(key + STRIDE * (min(seat, other) << np.uint64(32) | max(seat, other)))
        role = int(chance & np.uint64(1) != np.uint64(seat > other))
        own = societies.points[agent, role]
        theirs = societies.points[agent - seat + other, 1 - role]
        payoff, named = _payoff(payoffs, own, theirs, chance), labels.names[agent, theirs]

        game[PLAYED], game[ROLE], game[PAYOFF] = 1, role, payoff
        game[PARTNER_ACTION] = named - (1 - role) * rows
        seen[shares + named] += np.float32(1)
        games, as_column = games + 1, as_column + role
        row_total, column_total = row_total + payoff * (1 - role), column_total + payoff * role

    as_row, as_column = max(games - as_column, 1), max(as_column, 1)
    for point in range(np.uint64(rows)):
        seen[shares + point] /= np.float32(as_column)
    for point in range(np.uint64(rows), shares):
        seen[shares + point] /= np.float32(as_row)
    seen[2 * points], seen[2 * points + 1] = row_total / as_row, column_total / as_column
    return games, row_total + column_total


@inline_kernel
def _payoff(payoffs: Payoffs, own: int, theirs: int, chance: np.uint64) -> float:
    outcome = np.uint64(0)
    for level in range(payoffs.thresholds.shape[2]):
        outcome += np.uint64(to_unit(chance) >= payoffs.thresholds[own, theirs, level])
    return payoffs.own[own, theirs, outcome]


@kernel
def observe_neighbors(offsets: np.ndarray, width: int, start: int, out: Outputs) -> None:
    """Copy each agent's games into its observation from `start`, in slots `width` wide."""
    for agent in range(len(out.observations)):
        for index, row in enumerate(out.games[offsets[agent] : offsets[agent + 1]]):
            seen = out.observations[agent, start + index * width :]
            seen[0], seen[1], seen[2] = row[PLAYED], row[ROLE], row[PAYOFF]
            seen[3 + int(row[PARTNER_ACTION])] = row[PLAYED]

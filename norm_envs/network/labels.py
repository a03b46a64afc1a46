"""Private labels: each agent's own names for the game's actions."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from norm_envs.checks import InputError
from norm_envs.description import Agents, seat_numbers
from norm_envs.kernels.compiled import inline_kernel, kernel
from norm_envs.kernels.streams import below
from norm_envs.network.game import Game
from norm_envs.network.symmetries import Symmetries


class Labels(NamedTuple):
    """Points are the row actions, then the column actions. Agents are numbered across copies."""

    meanings: np.ndarray  # (agent, own point) -> the game's point
    names: np.ndarray  # (agent, the game's point) -> own point
    leaders: np.ndarray  # (seat,): the first seat of the group whose labels it shares
    choices: np.ndarray  # (action, role) -> own point


def new_labels(
    copies: int, nodes: Sequence[Hashable], game: Game, roles: bool, groups: Iterable[Agents]
) -> Labels:
    """Labels that rename nothing yet."""
    rows, columns = game.shape
    actions = np.arange(rows * columns if roles else rows)
    row, column = np.divmod(actions, columns) if roles else (actions, actions)
    meanings = np.tile(np.arange(rows + columns, dtype=np.uint8), (copies * len(nodes), 1))
    choices = np.stack([row, rows + column], axis=1).astype(np.uint8)
    return Labels(meanings, meanings.copy(), _leaders(nodes, groups), choices)


def _leaders(nodes: Sequence[Hashable], groups: Iterable[Agents]) -> np.ndarray:
    if isinstance(groups, str) or not isinstance(groups, Iterable):
        raise InputError("label_groups is a list of lists of seats, such as [[0, 1], [2, 3]].")
    leaders = np.arange(seats := len(nodes))
    if members := [seat_numbers(group, nodes) for group in groups]:
        if (last := seat_numbers(np.concatenate(members)).max()) >= seats:
            raise InputError(f"label_groups names agent_{last}, but there are {seats} agents.")
        for group in members:
            leaders[group] = group.min()
    return leaders


@kernel
def draw_labels(labels: Labels, symmetries: Symmetries, streams: np.ndarray) -> None:
    """Give each group of each copy a uniformly random symmetry."""
    seats, points = len(labels.leaders), labels.meanings.shape[1]
    starts = symmetries.levels
    for agent in range(len(labels.meanings)):
        copy, seat = divmod(agent, seats)
        meanings, leader = labels.meanings[agent], copy * seats + labels.leaders[seat]
        for point in range(points):
            meanings[point] = point if leader == agent else labels.meanings[leader, point]
        if leader == agent:
            for level in range(len(starts) - 2, -1, -1):
                pick = starts[level] + below(streams, copy, starts[level + 1] - starts[level])
                for point in range(points):
                    meanings[point] = symmetries.permutations[pick, meanings[point]]
        for point in range(points):
            labels.names[agent, meanings[point]] = point


@inline_kernel
def translate(
    labels: Labels, actions: np.ndarray, points: np.ndarray, first: int, stop: int
) -> None:
    """The game's points (agent, role) that a range of agents mean by their actions."""
    for agent in range(np.uint64(first), np.uint64(stop)):
        action = np.uint64(actions[agent])
        points[agent, 0] = labels.meanings[agent, labels.choices[action, 0]]
        points[agent, 1] = labels.meanings[agent, labels.choices[action, 1]]

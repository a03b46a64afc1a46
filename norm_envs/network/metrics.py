"""How far a society has come toward one norm.

Agreement is counted within camps: sets of agents whose choices the graph ties together. A
connected graph is one camp. With roles a bipartite graph is two, since one side's row actions
meet only the other side's column actions. Agents without a neighbour belong to none.
"""

from typing import NamedTuple

import numpy as np

from norm_envs.core import Metrics
from norm_envs.kernels.compiled import allocating_kernel, inline_kernel, kernel
from norm_envs.populations.graph import offsets_of
from norm_envs.populations.population import Population

METRICS = {
    "agreement": "share of agents who play their camp's most common convention",
    "norm_agreement": "the same, counting a camp only if that convention is a norm",
    "row_action": "the row action of the largest camp's convention; -1 before any play",
    "column_action": "the column action that meets it; -1 before any play",
    "is_norm": "1 if every camp's most common convention is a norm, however few hold it",
    "norm_edges": "share of edges that coordinate on a norm, mean of both ways to give out roles",
    "local_conventions": "connected patches of agents with one convention",
    "rounds": "rounds played",
    "games": "games played",
    "mean_payoff": "mean payoff of a player in those games",
}
LABEL_METRICS = ("row_action", "column_action")


class Camps(NamedTuple):
    """The camps of all copies, and the graph that they lie on."""

    members: np.ndarray  # Agents, camp by camp.
    starts: np.ndarray  # (camp + 1,)
    opposite: np.ndarray  # (camp,): the camp that it plays against, often itself
    copy: np.ndarray  # (camp,)
    offsets: np.ndarray
    neighbors: np.ndarray
    seats: int


class Judge:
    """Measures choices, given as the game's points (agent, role), on a batch's graphs.

    `is_norm` marks the cells of one game, or of each copy's.
    """

    def __init__(self, is_norm: np.ndarray, population: Population, roles: bool) -> None:
        offsets, neighbors, node_labels, mixing, _ = population
        seats = len(node_labels)
        self.mixing, self.copies = mixing, (len(offsets) - 1) // seats
        self.is_norm = np.broadcast_to(is_norm, (self.copies, *is_norm.shape[-2:]))
        linked = np.flatnonzero(np.diff(offsets))
        if mixing:
            own = against = linked // seats
        else:
            own, against = _sides(offsets, neighbors, seats, roles)[:, linked]
        names, first, camp = np.unique(own, return_index=True, return_inverse=True)
        members, starts = linked[np.argsort(camp, kind="stable")], offsets_of(np.bincount(camp))
        opposite, copy = np.searchsorted(names, against[first]), linked[first] // seats
        self.camps = Camps(members, starts, opposite, copy, offsets, neighbors, seats)
        self._counted = np.maximum(self._per_copy(np.diff(starts)), 1)

    def judge(self, points: np.ndarray, brief: bool) -> Metrics:
        """Every measure or, if `brief`, the two that are cheap enough to follow in every round."""
        camps, is_norm = self.camps, self.is_norm
        _, rows, columns = is_norm.shape
        joint = points[:, 0].astype(np.int16) * columns + points[:, 1] - rows
        leading, followers = _count_leaders(camps, joint, rows * columns)
        # A camp's convention is its row action, and the column action that this meets.
        row, column = leading // columns, leading[camps.opposite] % columns
        on_norm = is_norm[camps.copy, row, column]
        on_norm &= on_norm[camps.opposite]
        shares = {
            "agreement": self._per_copy(followers) / self._counted,
            "norm_agreement": self._per_copy(followers * on_norm) / self._counted,
        }
        if brief:
            return shares
        by_size = np.lexsort((camps.members[camps.starts[:-1]], -np.diff(camps.starts)))
        copies, first = np.unique(camps.copy[by_size], return_index=True)
        winner = np.full((2, self.copies), -1)
        winner[:, copies] = row[by_size[first]], column[by_size[first]]
        slots = np.maximum(np.diff(camps.offsets[:: camps.seats]), 1)
        return shares | {
            "row_action": winner[0],
            "column_action": winner[1],
            "is_norm": ((self._per_copy(~on_norm) == 0) & (winner[0] >= 0)).astype(np.int64),
            "norm_edges": _norm_slots(camps, points, is_norm) / slots,
            "local_conventions": self._local_conventions(joint),
        }

    def _local_conventions(self, joint: np.ndarray) -> np.ndarray:
        """A bipartite graph counts the side with more patches; random mixing has no places."""
        if self.mixing:
            ordered = np.sort(joint.reshape(self.copies, -1))
            return 1 + np.count_nonzero(np.diff(ordered), axis=1)
        patches = _count_patches(self.camps, joint, self.is_norm[0].size)
        opposite = self.camps.opposite
        once = opposite >= np.arange(len(patches))
        return self._per_copy(np.maximum(patches, patches[opposite]) * once).astype(np.int64)

    def _per_copy(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.camps.copy, values, self.copies)


@inline_kernel
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _join(parents: np.ndarray, first: int, second: int) -> bool:
    """Join two sets. Were they apart?"""
    first, second = _root(parents, first), _root(parents, second)
    parents[max(first, second)] = min(first, second)
    return first != second


@allocating_kernel
def _sides(offsets: np.ndarray, neighbors: np.ndarray, seats: int, roles: bool) -> np.ndarray:
    """For each role and agent, a name for the independent game that this choice is part of."""
    agents = len(offsets) - 1
    parents = np.arange(2 * agents)
    for agent in range(agents):
        if not roles:
            _join(parents, agent, agents + agent)
        for other in neighbors[offsets[agent] : offsets[agent + 1]]:
            _join(parents, agent, agents + agent - agent % seats + other)
    for node in range(2 * agents):
        parents[node] = _root(parents, node)
    return parents.reshape(2, agents)


@allocating_kernel
def _count_leaders(camps: Camps, joint: np.ndarray, actions: int) -> tuple[np.ndarray, np.ndarray]:
    """Each camp's most common joint action, and how many play it."""
    leading, followers = np.zeros(len(camps.copy), np.int64), np.zeros(len(camps.copy), np.int64)
    counts = np.zeros(actions, np.int64)
    for camp in range(len(camps.copy)):
        members = camps.members[camps.starts[camp] : camps.starts[camp + 1]]
        for agent in members:
            counts[joint[agent]] += 1
        for agent in members:  # A tie goes to the first member's action, not to the lowest.
            if counts[joint[agent]] > followers[camp]:
                leading[camp], followers[camp] = joint[agent], counts[joint[agent]]
            counts[joint[agent]] = 0
    return leading, followers


@allocating_kernel
def _count_patches(camps: Camps, joint: np.ndarray, actions: int) -> np.ndarray:
    """Each camp's patches. On one side of a bipartite graph, a shared neighbour is the link."""
    parents = np.arange(len(joint))
    patches = camps.starts[1:] - camps.starts[:-1]
    seen_by, seen = np.full(actions, -1), np.full(actions, -1)
    for camp, opposite in enumerate(camps.opposite):
        for agent in camps.members[camps.starts[camp] : camps.starts[camp + 1]]:
            for seat in camps.neighbors[camps.offsets[agent] : camps.offsets[agent + 1]]:
                other = agent - agent % camps.seats + seat
                action = joint[other]
                if opposite == camp:
                    patches[camp] -= action == joint[agent] and _join(parents, agent, other)
                elif seen_by[action] == agent:
                    patches[opposite] -= _join(parents, seen[action], other)
                seen_by[action], seen[action] = agent, other
    return patches


@allocating_kernel
def _norm_slots(camps: Camps, points: np.ndarray, is_norm: np.ndarray) -> np.ndarray:
    """For each copy, the slots whose owner as row and neighbour as column play a norm."""
    seats = camps.seats
    counts = np.zeros(len(points) // seats, np.int64)
    for agent in range(len(points)):
        copy = agent // seats
        meets = is_norm[copy, points[agent, 0]]
        for seat in camps.neighbors[camps.offsets[agent] : camps.offsets[agent + 1]]:
            counts[copy] += meets[points[copy * seats + seat, 1] - is_norm.shape[1]]
    return counts

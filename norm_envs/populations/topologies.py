"""The named topologies, built as arrays."""

import math
from typing import Any

import numpy as np

from norm_envs.checks import InputError, integer
from norm_envs.kernels.compiled import kernel
from norm_envs.kernels.streams import below, new_streams, uniform
from norm_envs.populations.graph import Graph, check_size, from_edges

TOPOLOGIES = ("scale_free", "ring", "small_world", "random_mixing", "lattice", "complete")
_LATTICE_STEPS = ((0, 1), (1, 0), (1, 1), (1, -1))


def list_topologies() -> list[str]:
    """The names of the built-in topologies."""
    return list(TOPOLOGIES)


def topology_options(
    name: str, num_agents: int | None, degree: int | None, rewire: float | None, copies: int
) -> dict[str, Any]:
    """Fill in the defaults, and refuse what the topology cannot be."""
    agents = num_agents or 100
    usual = {"lattice": 4, "complete": agents - 1}.get(name, 6)
    degree = integer("degree", usual if degree is None else degree, 1)
    check_size(copies * agents, copies * agents * degree // 2)
    if degree >= agents:
        raise InputError(f"degree must be below num_agents, but {degree} >= {agents}.")
    if name == "small_world":
        rewire = 0.1 if rewire is None else rewire
    elif rewire is not None:
        raise InputError(f"rewire belongs to the small_world topology, not to {name}.")

    if name == "complete" and degree != usual:
        raise InputError(f"A complete graph of {agents} agents has degree {usual}, not {degree}.")
    if name == "lattice" and degree not in (4, 6, 8):
        raise InputError(f"A lattice has degree 4, 6 or 8, not {degree}.")
    if name == "lattice" and lattice_height(agents) < 3:
        raise InputError(f"A lattice needs num_agents = rows x columns, each 3 or more: {agents}.")
    if name in ("ring", "small_world", "scale_free") and degree % 2:
        raise InputError(f"The {name} topology needs an even degree, not {degree}.")
    if agents * degree % 2:
        raise InputError(f"{agents} agents cannot all have the odd degree {degree}.")
    return {"num_agents": agents, "degree": degree, "rewire": rewire}


def build_topology(
    name: str, seed: int, num_agents: int, degree: int, rewire: float | None
) -> Graph:
    """The graph for a seed. For random mixing, the seating that agents are shuffled over."""
    seats, reach = np.arange(num_agents), degree // 2
    stream = new_streams("graph", np.array([seed], np.uint64), [0])[0]
    if name == "scale_free":
        edges = np.empty((reach * (num_agents - reach), 2), np.int64)
        _attach(edges, reach, stream, np.full(num_agents, -1))
        return from_edges(range(num_agents), edges)
    if name == "lattice":  # A torus: square, triangular or with both diagonals.
        grid = seats.reshape(lattice_height(num_agents), -1)
        shifted = [np.roll(grid, step, axis=(0, 1)).ravel() for step in _LATTICE_STEPS[:reach]]
        targets = np.stack(shifted, axis=1)
    else:  # An odd degree adds the agent straight across the circle.
        steps = [*range(1, reach + 1)] + [num_agents // 2] * (degree % 2)
        targets = (seats[:, None] + steps) % num_agents
    if rewire:
        _rewire(targets, rewire, stream, np.full(num_agents, degree), _adjacency_if_dense(targets))
    edges = np.stack([seats.repeat(targets.shape[1]), targets.ravel()], axis=1)
    return from_edges(range(num_agents), edges)


def lattice_height(agents: int) -> int:
    """The rows of the squarest lattice with exactly this many agents."""
    return next(rows for rows in range(math.isqrt(agents), 0, -1) if agents % rows == 0)


def _adjacency_if_dense(targets: np.ndarray) -> np.ndarray:
    """Who is linked to whom, if that takes at most twice the memory of `targets`; else empty."""
    agents, reach = targets.shape
    if agents > 16 * reach:
        return np.zeros((0, 0), np.bool_)
    linked = np.zeros((agents, agents), np.bool_)
    np.put_along_axis(linked, targets, True, axis=1)
    return linked | linked.T


@kernel
def _rewire(
    targets: np.ndarray, chance: float, stream: np.ndarray, degrees: np.ndarray, linked: np.ndarray
) -> None:
    """Watts and Strogatz: by chance, move an edge's far end to a random non-neighbour."""
    agents, reach = targets.shape
    for step in range(reach):
        for agent in range(agents):
            if uniform(stream, 0) < chance and degrees[agent] < agents - 1:
                other, former = agent, targets[agent, step]
                if len(linked):
                    while other == agent or linked[agent, other]:
                        other = below(stream, 0, agents)
                    linked[agent, former] = linked[former, agent] = False
                    linked[agent, other] = linked[other, agent] = True
                else:
                    while other == agent or _linked(targets, agent, other):
                        other = below(stream, 0, agents)
                degrees[former] -= 1
                degrees[other] += 1
                targets[agent, step] = other


@kernel
def _linked(targets: np.ndarray, first: int, second: int) -> bool:
    linked = False
    for step in range(targets.shape[1]):
        linked |= (targets[first, step] == second) | (targets[second, step] == first)
    return linked


@kernel
def _attach(edges: np.ndarray, links: int, stream: np.ndarray, chosen_by: np.ndarray) -> None:
    """Barabasi and Albert: from a star, each newcomer links to others in proportion to degree."""
    for leaf in range(links):
        edges[leaf, 0], edges[leaf, 1] = 0, leaf + 1
    for agent in range(links + 1, len(chosen_by)):
        known = links * (agent - links)
        for edge in range(known, known + links):
            other = -1
            while other < 0 or chosen_by[other] == agent:
                end = below(stream, 0, 2 * known)
                other = edges[end // 2, end % 2]
            chosen_by[other] = agent
            edges[edge, 0], edges[edge, 1] = agent, other

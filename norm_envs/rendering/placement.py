"""Where a society's agents stand in the picture: spread evenly, within [-1, 1]."""

import math
from typing import NamedTuple

import numpy as np
import scipy.sparse

from norm_envs.populations.topologies import lattice_height

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Placement(NamedTuple):
    points: np.ndarray  # (agent, x and y)
    spacing: float  # About the least distance between two agents.
    longest: float = math.inf  # Longer edges are not drawn.


def place(topology: object, agents: int, edges: np.ndarray) -> Placement:
    """Rings go on a ring, lattices on a grid, and all else on a disc, with neighbours near."""
    name = topology if isinstance(topology, str) else None
    seats = np.arange(agents)
    if name in ("ring", "small_world"):  # A long ring zigzags across several lanes.
        lanes = 1 if agents <= 30 else math.ceil(math.sqrt(agents) / 5)
        spacing = min(4.4 * lanes / agents, 0.4)
        radii = 1 - seats % lanes * spacing * 1.5
        return Placement(_polar(radii, 2 * math.pi * seats / agents), spacing)
    if name == "lattice":  # The edges that close the torus would cross the grid, so are left out.
        columns = agents // lattice_height(agents)
        spacing = 2 / (columns - 1)
        row, column = np.divmod(seats, columns)
        points = np.stack([column - column.mean(), row - row.mean()], axis=1) * spacing
        return Placement(points, spacing, 1.5 * spacing)
    disc = _polar(np.sqrt((seats + 0.5) / agents), seats * _GOLDEN_ANGLE)  # A sunflower's seeds.
    if name not in ("random_mixing", "complete") and agents >= 4:
        disc = _by_neighbors(disc, edges)
    return Placement(disc, 1.6 / math.sqrt(agents))


def _by_neighbors(disc: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Draw each agent toward its neighbours, and give out the disc's places in that arrangement."""
    agents = len(disc)
    links = scipy.sparse.coo_array((np.ones(len(edges)), edges.T), (agents, agents)).tocsr()
    links = links + links.T + scipy.sparse.identity(agents)
    degrees = links @ np.ones((agents, 1))
    wanted = np.random.default_rng(0).normal(size=(agents, 2))
    for _ in range(200):
        wanted += links @ wanted / degrees
        wanted, _ = np.linalg.qr(wanted - wanted.mean(axis=0))
    points = _nearest_places(wanted, disc)
    for _ in range(30):
        points = _nearest_places(links @ points / degrees, disc)
    return points


def _nearest_places(wanted: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Match points to the disc's places: by radius into rings, and by angle within each."""
    ring = np.sqrt(np.arange(len(places)) / math.pi).astype(int)
    outward = np.argsort(np.hypot(*wanted.T), kind="stable")
    points = np.empty_like(places)
    agents = outward[np.lexsort((np.arctan2(*wanted[outward].T), ring))]
    points[agents] = places[np.lexsort((np.arctan2(*places.T), ring))]
    return points


def _polar(radii: np.ndarray, angles: np.ndarray) -> np.ndarray:
    return radii[:, None] * np.stack([np.sin(angles), -np.cos(angles)], axis=1)

"""The networked game as a PettingZoo env and as a vector env."""

import functools
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from norm_envs.checks import integer
from norm_envs.core import Metrics
from norm_envs.family import Family
from norm_envs.network.core import NetworkCore
from norm_envs.network.game import Game
from norm_envs.network.metrics import LABEL_METRICS, METRICS
from norm_envs.populations.topologies import list_topologies
from norm_envs.shells.base import Shell
from norm_envs.shells.parallel import ParallelShell, only_copy
from norm_envs.shells.vector import VectorShell

if TYPE_CHECKING:
    import networkx as nx


class NetworkShell(Shell[NetworkCore]):
    """What both interfaces tell of a society."""

    _graph: "nx.Graph | None" = None

    @property
    def game(self) -> Game:
        """The game that every edge plays."""
        return self.core.game

    @functools.cached_property
    def node_labels(self) -> list[Hashable]:
        """The user's label for each agent's node."""
        return list(self.core.population.node_labels)

    @property
    def graph(self) -> "nx.Graph":
        """The first copy's graph on 0..n-1, frozen. Under random mixing, the last round's."""
        import networkx as nx

        if self._graph is None or self.core.population.mixing:
            self._graph = nx.freeze(self.graph_of(0))
        return self._graph

    def graph_of(self, copy: int) -> "nx.Graph":
        """One copy's graph, as a new networkx object."""
        import networkx as nx

        graph = nx.empty_graph(self.core.num_agents)
        edges = self.core.edges(integer("copy", copy, 0, self.core.copies - 1))
        graph.add_edges_from(edges.tolist())
        return graph


class NetworkEnv(NetworkShell, ParallelShell[NetworkCore]):
    """In each round, every agent plays a matrix game with its neighbours.

    `infos[agent]["games"]` has a row for each neighbour, with the columns: played (0 or 1), own
    role (0 row, 1 column), the partner's action, own payoff.
    """

    def metrics(self, actions: Mapping[str, Any] | None = None) -> dict[str, float]:
        """Judge the actions last played, or others such as `policy.greedy()`."""
        return only_copy(self.core.metrics(None if actions is None else self._as_array(actions)))


class NetworkVectorEnv(NetworkShell, VectorShell[NetworkCore]):
    """Copies of a society. `infos["games"]` holds every agent's rows in one array."""

    @property
    def offsets(self) -> np.ndarray:
        """Rows `offsets[i]` to `offsets[i + 1]` of `games` are those of `i = copy * n + seat`."""
        offsets = self.core.population.offsets.view()
        offsets.flags.writeable = False
        return offsets

    def metrics(self, actions: Any = None) -> Metrics:
        """Judge the actions last played, or others such as `policy.greedy()`.

        After a step that ends the episode, they are judged under that episode's labels.
        """
        return self.core.metrics(None if actions is None else self.core.checked(actions))

    def agreement(self, actions: Any = None) -> Metrics:
        """The metrics that are cheap enough for every round: the two agreements and the totals."""
        checked = None if actions is None else self.core.checked(actions)
        return self.core.metrics(checked, brief=True)


NETWORK = Family(
    "network",
    NetworkCore,
    NetworkEnv,
    NetworkVectorEnv,
    scene="norm_envs.rendering.network:NetworkScene",
    default_partner="ev_l",
    metrics=METRICS,
    label_metrics=LABEL_METRICS,
    judges_choices=True,
    seeded_options=("graph_seed",),
    file_options={"topology": list_topologies},
    list_options=("game", "topology", "label_groups", "columns"),
    short_options={"max_cycles": 20},
)

"""Who meets whom: the graphs of a batch of societies, joined into one."""

import os
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from norm_envs.checks import InputError, integer, one_of
from norm_envs.kernels.streams import Seed, copy_seeds
from norm_envs.populations.columns import Columns
from norm_envs.populations.graph import Graph, check_size, offsets_of
from norm_envs.populations.topologies import TOPOLOGIES, build_topology, topology_options
from norm_envs.populations.user_graphs import from_object


class Population(NamedTuple):
    """Agent `copy * seats + seat` owns the slots from `offsets[agent]` to `offsets[agent + 1]`."""

    offsets: np.ndarray  # (agent + 1,)
    neighbors: np.ndarray  # (slot,): the neighbour's seat
    node_labels: Sequence[Hashable]  # (seat,)
    mixing: bool  # Are the neighbours drawn anew each round?
    options: dict[str, Any]  # The options that had their defaults filled in.


def build_population(
    copies: int,
    topology: Any,
    num_agents: int | None,
    degree: int | None,
    rewire: float | None,
    graph_seed: Seed,
    header: bool | None,
    columns: Columns,
) -> Population:
    """Check the graph options and build each copy's graph."""
    if isinstance(topology, Population):
        return topology
    if not isinstance(graph_seed, list | tuple | range | np.ndarray):
        graph_seed = [integer("graph_seed", graph_seed)]
    seeds = copy_seeds(graph_seed, 1 if len(graph_seed) == 1 else copies, "graph_seed").tolist()
    is_name = isinstance(topology, str) and (topology in TOPOLOGIES or not _is_path(topology))
    is_file = isinstance(topology, str | os.PathLike) and not is_name
    if header is not None and not is_file:
        raise InputError("header belongs to a topology that is the path of an edge list.")
    if columns is not None:
        columns = _two_columns(columns)
        if is_name:
            raise InputError("columns belongs to an edge list or a table of edges.")
    if is_name:
        name = one_of("topology", topology, TOPOLOGIES)
        options = topology_options(name, num_agents, degree, rewire, copies)
        built = {seed: build_topology(name, seed, **options) for seed in set(seeds)}
        graphs = [built[seed] for seed in seeds]
    else:
        if is_file:
            from norm_envs.populations.graph_files import read_graph_file  # It loads pandas.

            graph = read_graph_file(topology, header, columns)
        else:
            graph = from_object(topology, columns)
        _check_own_graph(graph, num_agents, degree, rewire)
        check_size(copies * len(graph.labels), copies * len(graph.neighbors) // 2)
        graphs, options = [graph], {"num_agents": len(graph.labels)}
    repeats = copies // len(graphs)
    return Population(
        offsets_of(np.tile(np.concatenate([graph.degrees for graph in graphs]), repeats)),
        np.tile(np.concatenate([graph.neighbors for graph in graphs]), repeats),
        graphs[0].labels,
        mixing=is_name and topology == "random_mixing",
        options=options,
    )


def _is_path(text: str) -> bool:
    return "." in text or os.sep in text or os.path.isfile(text)  # noqa: PTH113


def _two_columns(columns: Any) -> Columns:
    if np.ndim(np.array(columns, dtype=object)) != 1 or len(columns) != 2:
        raise InputError(f"columns must be two names or positions, as in (1, 2), not {columns!r}.")
    return [c if isinstance(c, str) else integer("A position in columns", c) for c in columns]


def _check_own_graph(
    graph: Graph, num_agents: int | None, degree: int | None, rewire: float | None
) -> None:
    if (nodes := len(graph.labels)) < 2:
        raise InputError(f"A society needs 2 agents or more; this graph has {nodes}.")
    if num_agents not in (None, nodes):
        raise InputError(f"num_agents={num_agents} contradicts the graph, which has {nodes} nodes.")
    if degree is not None and (graph.degrees != degree).any():
        raise InputError(
            f"degree={degree} contradicts the graph, whose degrees run from "
            f"{graph.degrees.min()} to {graph.degrees.max()}."
        )
    if rewire is not None:
        raise InputError("rewire belongs to the small_world topology, not to a graph of your own.")

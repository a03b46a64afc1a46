"""Small set-ups that together use every id and every option, and ways to play them."""

import copy
import pickle

import networkx as nx
import numpy as np
import pytest

import norm_envs

LOPSIDED = [[[3, 1], [0, 2], norm_envs.Lottery([9, [-4, 1]], [0.25, 0.75])], [[1, 0], [2, 4], 0.1]]
WITH_A_LONER = nx.disjoint_union(nx.path_graph(4), nx.empty_graph(1))
_SMALL = {"num_agents": 12, "max_cycles": 9}

NETWORKS = {
    **{name: {**_SMALL, "topology": name} for name in norm_envs.list_topologies()},
    **{name: {**_SMALL, "game": name, "private_labels": True} for name in norm_envs.list_games()},
    "six_actions": {**_SMALL, "game": "stochastic_high_penalty", "num_actions": 6},
    "pairwise": {**_SMALL, "interaction": "pairwise", "game": "high_penalty"},
    "pairwise_mixing": {
        **_SMALL,
        "interaction": "pairwise",
        "topology": "random_mixing",
        "degree": 3,
    },
    "no_roles": {**_SMALL, "roles": False, "private_labels": True, "label_groups": [[0, 3, 5]]},
    "lopsided": {**_SMALL, "game": LOPSIDED, "observation": "neighbors", "graph_seed": 4},
    "loner": {"topology": WITH_A_LONER, "max_cycles": 9, "observation": "neighbors"},
    "no_edges": {"topology": nx.empty_graph(3), "max_cycles": 9},
}
GRIDS = {
    **{name: ("grid_game", {"layout": name, "rounds": 2}) for name in norm_envs.list_layouts()},
    **{name: (name, {}) for name in ("hallway", "courtyard_direct", "courtyard_indirect")},
    "courtyard": ("courtyard", {"max_steps": 3}),
    "costs": (
        "hallway",
        {"rounds": 3, "step_cost": 0.1, "collision_cost": 0.7, "reward": "individual"},
    ),
    "map": (
        "grid_game",
        {"layout": ["door", "no_compromise"], "observation": "map", "map_size": 6},
    ),
    "mirrored": ("hallway", {"rounds": 2, "private_labels": True, "observation": "map"}),
    "cut_short": ("hallway", {"rounds": 4, "max_cycles": 7}),
}
SETUPS = {name: ("networked_game", options) for name, options in NETWORKS.items()} | GRIDS

every_setup = pytest.mark.parametrize(("env_id", "options"), SETUPS.values(), ids=SETUPS)


def _through_pickle(value):
    return pickle.loads(pickle.dumps(value))


def _through_shared_memory(value):
    """As in Ray, its arrays are read-only views of shared memory: here the original's."""
    buffers = []
    data = pickle.dumps(value, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[buffer.raw().toreadonly() for buffer in buffers])


every_clone = pytest.mark.parametrize(
    "clone", [copy.deepcopy, _through_pickle, _through_shared_memory]
)


def random_actions(env, rng):
    return {agent: int(rng.integers(env.action_space(agent).n)) for agent in env.possible_agents}


def play(env, steps, seed=0):
    """Random steps across episode ends, and what each returned."""
    rng, trace = np.random.default_rng(seed), []
    for _ in range(steps):
        if not env.agents:
            trace.append(env.reset())
        trace.append((env.step(random_actions(env, rng)), env.state(), env.metrics()))
    return trace


def same(first, second):
    try:
        np.testing.assert_equal(first, second)
    except AssertionError:
        return False
    return True

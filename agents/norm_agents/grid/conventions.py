"""Habits on a grid: the shortest joint plans that they lead to, and which replies suit those.

A habit is a bias over joint states, as a norm is for Ho et al. It has two opposite conventions:
the shortest plan that the bias favours most, and the one that it favours least.
"""

import functools
from typing import NamedTuple

import numpy as np

from norm_agents.grid.features import FEATURE_SETS
from norm_envs.checks import within_limit
from norm_envs.grid.layout import Layout
from norm_envs.grid.rules import WAIT
from norm_envs.kernels.streams import as_units, new_streams

# `plans` are arbitrary biases, which mean nothing on another layout. The others are Ho's norms.
HABITS = ("plans", "goal", "agent")
PLANS, TIE_DRAWS = 128, 2
MAX_PLAN_ENTRIES = 30_000_000


class Conventions(NamedTuple):
    """What one side does on a layout under each habit of a kind."""

    routes: np.ndarray  # (route, step): its moves
    pairs: np.ndarray  # (habit, draw of its ties, convention): the route
    safe: np.ndarray  # (route, step, the other's cell, the other's move): can they still succeed?
    exclusive: np.ndarray  # (habit,): must the other guess, however closely it watches?


@functools.lru_cache(maxsize=4096)
def conventions(layout: Layout, habits: str) -> tuple[Conventions, Conventions]:
    """Those of each side. Success here means success in the fewest steps."""
    plans, sides = _best_plans(layout, habits), []
    for side, moves in enumerate(np.divmod(plans.reshape(-1, layout.shortest), 5)):
        rows = moves.astype(np.uint8).view(f"V{layout.shortest}").ravel()
        _, firsts, chosen = np.unique(rows, return_index=True, return_inverse=True)
        routes, pairs = moves[firsts], chosen.reshape(plans.shape[:-1])
        safe = _safe_moves(layout, side, routes)
        codes, places = np.unique(pairs @ [len(routes), 1], return_inverse=True)
        distinct = np.stack(np.divmod(codes, len(routes)))
        exclusive = must_guess(layout, side, routes[distinct], safe[distinct])[places]
        sides.append(
            Conventions(routes, pairs, safe, exclusive.reshape(len(pairs), -1).min(axis=1))
        )
    return sides[0], sides[1]


def _best_plans(layout: Layout, habits: str) -> np.ndarray:
    """The joint actions, with the axes (habit, draw of its ties, convention, step)."""
    following, cells = layout.transitions()[0], len(layout.moves)
    walks = (layout.moves != layout.moves[:, WAIT:]) | (np.arange(5) == WAIT)  # Not into a wall.
    allowed = layout.on_course() & (walks[:, None, :, None] & walks[:, None]).reshape(-1, 25)
    levels = [np.array([layout.start_state])]
    for _ in range(layout.shortest):
        levels.append(np.unique(following[levels[-1]][allowed[levels[-1]]]))
    states = np.concatenate(levels)
    biases = _biases(layout, habits, np.stack(np.divmod(states, cells), axis=1))
    values, places = biases.reshape(len(states), -1), np.zeros(len(following), np.int64)
    places[states], best = np.arange(len(states)), np.zeros(values.shape, np.int64)
    for place, state in reversed(list(enumerate(states[:-1].tolist()))):
        actions = np.flatnonzero(allowed[state])
        ahead = values[places[following[state, actions]]]
        best[place] = actions[ahead.argmax(axis=0)] if len(actions) > 1 else actions[0]
        values[place] += ahead.max(axis=0)
    now, plans = np.full(values.shape[1], layout.start_state), []
    for _ in range(layout.shortest):
        plans.append(best[places[now], np.arange(len(now))])
        now = following[now, plans[-1]]
    return np.stack(plans, axis=1).reshape(*biases.shape[1:], -1)


def _biases(layout: Layout, habits: str, cells: np.ndarray) -> np.ndarray:
    """For some pairs of cells: (pair, habit, draw of its ties, convention)."""
    if habits == "plans":
        norms, draws = np.zeros((len(cells), PLANS)), 1
    else:
        places = layout.positions[cells].tolist()
        features = np.array([FEATURE_SETS[habits](layout, *pair) for pair in places], float)
        count = features.shape[1]
        norms, draws = features @ (np.indices((3,) * count).reshape(count, -1) - 1), TIE_DRAWS
    within_limit("states on shortest plans x habits", norms.size * draws, MAX_PLAN_ENTRIES)
    seeds = np.arange(len(cells), dtype=np.uint64)
    ties = as_units(new_streams("ties", seeds, range(norms.shape[1] * draws))) / layout.shortest
    return (norms[..., None] + ties.reshape(*norms.shape, draws))[..., None] * [1, -1]


def _safe_moves(layout: Layout, side: int, routes: np.ndarray) -> np.ndarray:
    moves, goal = layout.moves, layout.goals[1 - side]
    trails = [np.full((len(routes), 1, 1), layout.starts[side])]
    for column in routes.T:
        trails.append(moves[trails[-1], column[:, None, None]])
    safe = np.zeros((*routes.shape, *moves.shape), np.bool_)
    leads_on = moves == goal
    for step in reversed(range(layout.shortest)):
        before, after = trails[step : step + 2]
        collides = (moves == after) | ((moves == before) & (moves[:, WAIT:] == after))
        safe[:, step] = leads_on & ~collides
        leads_on = safe[:, step].max(axis=2)[:, moves] & (moves != goal)
    return safe


def must_guess(layout: Layout, side: int, routes: np.ndarray, safe: np.ndarray) -> np.ndarray:
    """For pairs of routes (2, pair, ...): is no move safe for both until they are told apart?"""
    entered = np.eye(len(layout.moves), dtype=np.float32)[layout.moves.ravel()]
    alike = np.logical_and.accumulate(routes[0] == routes[1], axis=1)
    reached = np.arange(len(layout.moves)) == np.full((routes.shape[1], 1), layout.starts[1 - side])
    exclusive, unknown = np.zeros(len(reached), np.bool_), np.ones(len(reached), np.bool_)
    for step in range(layout.shortest):
        open_moves = reached[..., None] & safe[0, :, step] & safe[1, :, step]
        reached = open_moves.reshape(len(reached), -1) @ entered > 0
        exclusive |= unknown & ~reached.any(axis=1)
        unknown = alike[:, step]
    return exclusive

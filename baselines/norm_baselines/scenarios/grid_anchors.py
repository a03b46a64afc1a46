"""The ceilings of the grid scenarios, and the routes that a floor tries."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from norm_agents.grid.conventions import conventions
from norm_agents.grid.habits import steps_to_goal
from norm_baselines.scenarios import informed
from norm_baselines.scenarios.informed import Ceiling
from norm_baselines.scenarios.residents import GridResidents
from norm_envs.grid.description import GridDescription
from norm_envs.grid.layout import Layout
from norm_envs.grid.rules import SUCCEEDED, WAIT

if TYPE_CHECKING:
    from norm_baselines.scenarios.core import ScenarioCore

MAX_ROUTES, MAX_DELAY = 128, 2  # The delay is in steps, and lets a route make one detour.


def ceiling(core: "ScenarioCore") -> Ceiling:
    """A player who is told a resident's two routes must still guess which it takes."""
    whole, resident = core.env.description, next(iter(core.partners), None)
    rounds = len(whole.schedule)
    if not whole.layouts and not isinstance(resident, GridResidents):
        return Ceiling(float(rounds))
    if not isinstance(resident, GridResidents):
        cut_short = whole.max_cycles < rounds * whole.max_steps
        return Ceiling(perfect_match(whole, core.focal.columns, cut_short))
    character = resident.character
    if character.reacts.any():
        returns = informed.leading_returns(character, np.eye(2), np.indices((2, 2))[0], rounds)
        kinds, weights = character.kind, character.start
    else:
        episodes = informed.affordable(rounds * len(character.start))
        watcher = informed.Watcher(character, 1, episodes, "grid")
        returns = np.sum([watcher.next_round().max(axis=1) for _ in range(rounds)], axis=0)
        kinds, weights = watcher.kinds, np.ones(episodes)
    by_kind = informed.by_kind(resident.kinds, kinds, returns, weights)
    return Ceiling(float(np.average(returns, weights=weights)), False, by_kind)


def blind_plays(core: "ScenarioCore") -> list[np.ndarray]:
    """For each layout and side, its short routes and then the constant actions."""
    steps, plays = core.env.core.max_steps, []
    constants = np.arange(core.action_space.n)[:, None].repeat(steps, 1)
    for layout, side in itertools.product(core.env.core.layouts, range(2)):
        if core.scenario.draws:  # There, only a part of a shortest plan can succeed.
            routes = conventions(layout, "plans")[side].routes.tolist()
        else:
            routes = _routes(layout, side, steps)
        plays.append(
            np.vstack([*(np.pad(r, (0, steps - len(r)), "edge") for r in routes), constants])
        )
    return plays


def clock(core: "ScenarioCore") -> tuple[Any, Any, Any]:
    """Each copy's round, each focal seat's index into `blind_plays`, and the step in the round."""
    env = core.env.core
    sides = core.focal.columns if env.views is None else env.views.sides(core.focal.columns)
    stages = 2 * env.layout_indices()[:, None] + sides
    return env.field("round"), stages, env.field("step")[:, None]


def as_actions(core: "ScenarioCore", moves: np.ndarray) -> np.ndarray:
    """The focal seats' actions for true moves."""
    views = core.env.core.views
    return moves if views is None else views.actions_for(moves, core.focal.columns)


def perfect_match(description: GridDescription, focal: np.ndarray, cut_short: bool) -> float:
    """The return if both seats do whatever pays the focal ones most: a bound for any partner.

    A match that may be cut short ends when that pays most, in any round that can have begun.
    """
    by_layout = []
    for layout in description.layouts:
        following, outcomes = layout.transitions()
        rewards = description.rewards[:, focal].mean(axis=1)[outcomes]
        goes_on = outcomes & SUCCEEDED == 0
        values, stopped = np.zeros(len(following)), 0.0
        for _ in range(description.max_steps):
            values = (rewards + goes_on * values[following]).max(axis=1)
            stopped = max(stopped, values[layout.start_state])
        fewest = min(steps_to_goal(layout, seat)[layout.starts[seat]] for seat in (0, 1))
        by_layout.append((values[layout.start_state], stopped, min(fewest, description.max_steps)))
    finished, last, steps = np.array(by_layout)[description.schedule].T
    if not cut_short:
        return float(finished.sum())
    begun = steps.cumsum() - steps < description.max_cycles
    return float((finished.cumsum() - finished + last)[begun].max())


def _routes(layout: Layout, seat: int, max_steps: int) -> list[list[int]]:
    """Ways for a seat, were it alone, to reach its goal. If held up, it repeats the last move.

    Only quick ones count and, of too many, those with the fewest turns.
    """
    steps = steps_to_goal(layout, seat)

    def onward(cell: int, left: int) -> Iterator[list[int]]:
        if steps[cell] == 0:
            yield []
            return
        for action, target in enumerate(layout.moves[cell]):
            if steps[target] < left and (target != cell or action == WAIT):
                yield from ([action, *rest] for rest in onward(target, left - 1))

    start = layout.starts[seat]
    quick = onward(start, min(max_steps, steps[start] + MAX_DELAY))
    routes = list(itertools.islice(quick, 1000 * MAX_ROUTES))
    if len(routes) > MAX_ROUTES:
        routes.sort(key=lambda route: len(list(itertools.groupby(route))))
    return routes[:MAX_ROUTES]

"""What differs between the benchmark's suites. There is one for each family of envs."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from norm_baselines.scenarios import grid_anchors, network_anchors
from norm_baselines.scenarios.grid_draws import DrawnMatches
from norm_baselines.scenarios.informed import Ceiling
from norm_baselines.scenarios.network_draws import DrawnSocieties
from norm_baselines.scenarios.residents import GridResidents, NetworkResidents
from norm_envs import make_game
from norm_envs.checks import InputError
from norm_envs.description import agent_names
from norm_envs.grid.views import Views
from norm_envs.network.symmetries import hiding_symmetries


class Suite(NamedTuple):
    """How scenarios are set up, scored and trained on in one family.

    Attributes:
        secrets: From all of the env's options and the partners' seats, the options that hide
            their norm.
        drawn: The core of a scenario with `draws`.
        residents: The class of its scripted partners.
        ceiling: From a `ScenarioCore`, its `Ceiling`.
        blind_plays: From the same, for each stage of an episode, the sequences of moves that a
            floor tries: (candidate, step). The constant ones come last.
        clock: From the same, the round, the stage and the step in such a sequence.
        as_actions: From the same and such moves, the focal seats' actions.
        told: From an env's core, what only a critic may see beside its state: (copy, value).
        inputs: From an env's core, the arrays that it was built from, by name.
        hides_seats: Are the focal seats numbered from 0? On a grid a seat is a side, and stays.
        shaping: That of the leaderboard's SB3 models.
    """

    secrets: Callable[[Mapping[str, Any], list[int]], dict[str, Any]]
    drawn: Any
    residents: Any
    ceiling: Callable[[Any], Ceiling]
    blind_plays: Callable[[Any], list[np.ndarray]]
    clock: Callable[[Any], tuple[Any, Any, Any]]
    as_actions: Callable[[Any, np.ndarray], np.ndarray]
    told: Callable[[Any], np.ndarray]
    inputs: Callable[[Any], dict[str, list[Any]]]
    hides_seats: bool
    shaping: float


def _shared_labels(options: Mapping[str, Any], background: list[int]) -> dict[str, Any]:
    """Private labels, which the partners share, unless they would hide nothing in this game."""
    game = make_game(options["game"], options["num_actions"])
    if not options["roles"] and game.shape[0] != game.shape[1]:
        return {}  # The env refuses this.
    try:
        hiding_symmetries(game, options["roles"])
    except InputError:
        return {}
    groups = [agent_names(background)] if background else None
    return {"private_labels": True, "label_groups": groups}


def _payoffs_and_labels(core: Any) -> np.ndarray:
    core.begin_if_due()
    payoffs = np.array([game.expected.ravel() for game in core.games])[core.societies.games]
    labels = np.eye(sum(core.game.shape))[core.labels.meanings]
    return np.hstack([payoffs, labels.reshape(core.copies, -1)])


def _mirrors_and_sides(core: Any) -> np.ndarray:
    views = core.views or Views(core.copies)
    return np.column_stack([views.mirrored, views.swapped])


def _graph_and_game(core: Any) -> dict[str, list[Any]]:
    return {
        "graph": [core.population.offsets, core.population.neighbors],
        "game": [core.game.outcomes, core.game.probabilities],
    }


def _layouts(core: Any) -> dict[str, list[Any]]:
    parts = [(each.cell_at, each.moves, each.starts, each.goals) for each in core.layouts]
    return {"layout": [array for part in parts for array in part]}


SUITES = {
    "network": Suite(
        secrets=_shared_labels,
        drawn=DrawnSocieties,
        residents=NetworkResidents,
        ceiling=network_anchors.ceiling,
        blind_plays=network_anchors.blind_plays,
        clock=lambda core: (core.env.core.cycle, 0, 0),
        as_actions=lambda core, moves: moves,
        told=_payoffs_and_labels,
        inputs=_graph_and_game,
        hides_seats=True,
        shaping=0.0,
    ),
    "grid": Suite(
        secrets=lambda options, background: {},
        drawn=DrawnMatches,
        residents=GridResidents,
        ceiling=grid_anchors.ceiling,
        blind_plays=grid_anchors.blind_plays,
        clock=grid_anchors.clock,
        as_actions=grid_anchors.as_actions,
        told=_mirrors_and_sides,
        inputs=_layouts,
        hides_seats=False,
        shaping=0.05,
    ),
}

"""The grid of learners, games and networks, and how one cell of it is played."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from norm_agents import load_factory
from norm_baselines.intervals import mean_interval
from norm_baselines.runner import make_runs_env, play_runs, run_seeds
from norm_envs.core import Metrics

# From the easiest to the hardest, as the paper has them.
GAMES = ("coordination", "anti_coordination", "high_penalty", "stochastic_high_penalty")
NETWORKS: dict[str, dict[str, Any]] = {
    "ring": {"topology": "ring"},
    "small_world_0.1": {"topology": "small_world", "rewire": 0.1},
    "small_world_0.5": {"topology": "small_world", "rewire": 0.5},
    "scale_free": {"topology": "scale_free"},
    "random_mixing": {"topology": "random_mixing"},
}
AGENTS, DEGREE = 100, 6
EV, COLLECTIVE, PAIRWISE = ("ev_l", "ev_g"), ("collective_l", "collective_g"), ("pairwise",)
PAPER_LEARNERS = EV + COLLECTIVE + PAIRWISE
PRINTED, OURS = ("ev_l_printed", "ev_g_printed"), ("momentum",)
LEARNERS = PAPER_LEARNERS + PRINTED + OURS
# The games in which the paper says that a learner succeeds.
SOLVES = {
    **dict.fromkeys(EV + PRINTED, GAMES),
    **dict.fromkeys(COLLECTIVE, GAMES[:1]),
    **dict.fromkeys(PAIRWISE, GAMES[:2]),
}

# One set for all five learners, games and networks. Epsilon falls to 0 over the whole horizon.
RATES = {"alpha": 0.55, "gamma": 0.0, "epsilon": 0.65}
BONUS_WEIGHT = 150
MOMENTUM_HORIZON = 1500  # It has no schedule to stretch, and is done long before.


class Size(NamedTuple):
    """How much is played in each cell."""

    ev_runs: int  # Of the two learners that the paper proposes.
    other_runs: int  # Of the others, most of whose cells fail in every run.
    horizons: tuple[int, ...]  # In rounds of a collective learner. Verdicts use the last.


FULL, QUICK = Size(10, 5, (150, 500, 1500, 15_000)), Size(4, 4, (20, 100))


class Cell(NamedTuple):
    """One condition."""

    learner: str
    game: str
    network: str


class Played(NamedTuple):
    """A cell's results: a row for each run, and the mean learning curve."""

    runs: pd.DataFrame
    curve: pd.DataFrame


def play_cell(cell: Cell, runs: int, horizon: int, seed: int) -> Played:
    """Play a cell. Its learners all meet the same graphs, a new one in each run."""
    seeds = run_seeds(seed, runs, "hao2015", cell.game, cell.network)
    options = {"game": cell.game, "num_agents": AGENTS, "degree": DEGREE, **NETWORKS[cell.network]}
    rounds = horizon
    if cell.learner in PAIRWISE:
        rounds *= pairwise_stretch(seeds, options)
        options["interaction"] = "pairwise"
    env = make_runs_env("networked_game", seeds, options | {"max_cycles": rounds})
    factory = load_factory(
        cell.learner.removesuffix("_printed"), **parameters(cell.learner, rounds)
    )
    table, curves = play_runs(env, factory, seeds, judged=_judged_rounds(rounds))
    labels = pd.DataFrame([cell])
    frames = (labels.merge(frame, how="cross") for frame in (table, _mean_curve(curves)))
    return Played(*(frame.assign(horizon=horizon) for frame in frames))


def parameters(learner: str, rounds: int) -> dict[str, Any]:
    """A learner's options for a run of so many rounds."""
    if learner in OURS:
        return {}
    params: dict[str, Any] = RATES | {"exploration_rounds": rounds}
    if learner in EV + PRINTED:
        params |= {"c": BONUS_WEIGHT, "form": "printed" if learner in PRINTED else "mean"}
    return params


def pairwise_stretch(seeds: list[int], options: dict[str, Any]) -> int:
    """The pairwise rounds that hold, in every run, at least the games of one collective round."""
    games = {}
    for interaction, rounds in (("collective", 1), ("pairwise", 50)):
        pilot = options | {"interaction": interaction, "max_cycles": rounds}
        env = make_runs_env("networked_game", seeds, pilot)
        games[interaction] = play_runs(env, load_factory("fixed"), seeds).table["games"] / rounds
    return math.ceil((games["collective"] / games["pairwise"]).max())


def _judged_rounds(rounds: int) -> set[int]:
    """Each of the first hundred, and then one whenever the time has grown by about 1%."""
    return set(np.geomspace(1, rounds, math.ceil(100 * math.log(rounds)) + 1).round().astype(int))


def _mean_curve(curves: Metrics) -> pd.DataFrame:
    """The mean over runs and its 95% interval, at points evenly spread on a log axis."""
    rounds = curves["rounds"][:, 0]
    points = np.unique(np.searchsorted(rounds, np.geomspace(1, rounds[-1], 60).round()))
    mean, low, high = mean_interval(pd.DataFrame(curves["norm_agreement"][points].T), 0, 1)
    when = {"round": curves["rounds"][points, 0], "games": curves["games"][points].mean(axis=1)}
    return pd.DataFrame(when | {"norm_agreement": mean, "low": low, "high": high}).round(4)

"""Hao et al. (AAMAS 2015): five learners in four games on five networks."""

from collections.abc import Sequence
from functools import partial
from itertools import product, starmap

import pandas as pd

from norm_baselines.pool import Job
from norm_baselines.studies import Settings
from norm_baselines.studies.hao2015 import experiment, figures, measures, verdicts
from norm_baselines.studies.hao2015.experiment import EV, NETWORKS, OURS, PAPER_LEARNERS, PRINTED
from norm_baselines.studies.report import Figure, Heading, Parts, Report, Table
from norm_envs.checks import integer

_DETAILS = (
    "Times are medians over all runs, in which 'never' is the slowest. Edges and local "
    "conventions are means at the end. Brackets hold 95% intervals."
)


def plan(settings: Settings) -> list[Job]:
    """A job for each cell and horizon."""
    size = _size(settings)
    jobs: list[Job] = []
    for cell in starmap(experiment.Cell, product(experiment.LEARNERS, experiment.GAMES, NETWORKS)):
        runs = size.ev_runs if cell.learner in EV else size.other_runs
        for horizon in size.horizons:
            if cell.learner not in OURS or horizon <= experiment.MOMENTUM_HORIZON:
                jobs.append(partial(experiment.play_cell, cell, runs, horizon, settings.seed))
    return jobs


def report(settings: Settings, results: Sequence[experiment.Played]) -> Report:
    """Judge the six claims at the longest horizon, and present the runs."""
    all_runs, curves = (pd.concat(each, ignore_index=True) for each in zip(*results, strict=True))
    horizons, size = measures.summarise(all_runs), _size(settings)
    runs, cells, curves = map(_longest, (all_runs, horizons, curves))
    return Report(
        title="Heuristic Collective Learning for Efficient and Robust Emergence of Social Norms",
        citation="Hao, Sun, Huang, Cai and Yu, AAMAS 2015",
        summary=(
            f"Runs of {size.horizons[-1]:,} rounds with {experiment.AGENTS} agents of degree "
            f"{experiment.DEGREE}. For each game and network, ev_l and ev_g have {size.ev_runs} "
            f"runs and the other learners {size.other_runs}. A run succeeds if it ends with 90% of "
            "the agents on one norm. The paper gives no numbers or plots of its results, so ours "
            "stand beside its six claims."
        ),
        verdicts=verdicts.judge(runs),
        parts=[
            *_findings(cells, curves, all_runs, horizons),
            *_momentum(cells, curves),
            *_choices(),
        ],
        results={"runs": runs, "cells": cells, "curves": curves, "horizons": horizons},
        prefix="hao2015/",
    )


def _size(settings: Settings) -> experiment.Size:
    size = experiment.QUICK if settings.quick else experiment.FULL
    if settings.runs is None:
        return size
    runs = integer("runs", settings.runs, 2, 10_000)
    return size._replace(ev_runs=runs, other_runs=runs)


def _longest(frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of each learner's longest horizon."""
    longest = frame.groupby("learner")["horizon"].transform("max")
    return frame[frame["horizon"] == longest].reset_index(drop=True)


def _findings(
    cells: pd.DataFrame, curves: pd.DataFrame, runs: pd.DataFrame, horizons: pd.DataFrame
) -> Parts:
    """`cells` and `curves` are of the longest horizon, `runs` and `horizons` of all."""
    networks = cells[cells["learner"].isin(PAPER_LEARNERS)].groupby("network", sort=False)
    details = {name: measures.detail_table(rows, ["learner", "game"]) for name, rows in networks}
    return [
        Heading("Who reaches a norm"),
        Figure(
            "success",
            "Runs that succeed, in percent.",
            figures.heat_map(cells, "success", PAPER_LEARNERS),
        ),
        Table(
            "success",
            "The paper's word beside our share of runs that succeed, with 95% intervals.",
            measures.success_table(cells, PAPER_LEARNERS),
        ),
        Figure(
            "learning_curves",
            "The share of agents on the leading convention, or 0 while that is not a norm: the "
            "mean over runs, with 95% intervals.",
            figures.learning_curves(curves, PAPER_LEARNERS, list(NETWORKS)),
        ),
        Heading("Success against the horizon"),
        "The paper gives no horizon, and the verdicts depend on it. Each horizon is played anew, "
        "with the exploration stretched over all of it.",
        Figure(
            "success_by_horizon",
            "The share of runs that succeed, with 95% intervals.",
            figures.by_horizon(horizons, PAPER_LEARNERS + PRINTED),
        ),
        Table("verdicts_by_horizon", "The verdicts at each horizon.", verdicts.by_horizon(runs)),
        Heading("Local coordination"),
        "A society can coordinate on most edges and still have no one norm. In a clustered graph "
        "the borders between patches move only while the agents explore, so patches last long.",
        Figure(
            "norm_edges",
            "Edges that coordinate on a norm at the end, in percent.",
            figures.heat_map(cells, "norm_edges", PAPER_LEARNERS),
        ),
        Heading("Eq. 2 as printed"),
        "As printed, Eq. 2 adds a bonus for an action's highest single payoff. In the stochastic "
        "game that is 14 for the safe action and 12 for a norm, each in half of the matched games, "
        "so the bonus favours the safe action. Our reading takes the highest mean "
        "payoff over the partner's actions, which needs the learner to see the partner's action. "
        "The printed f counts a whole history, so it is also slower to follow a neighbour. Both "
        "forms run with the parameters chosen for ours.",
        Figure(
            "printed_success",
            "Runs that succeed, in percent: our reading, and Eq. 2 as printed.",
            figures.heat_map(cells, "success", EV + PRINTED),
        ),
        Figure(
            "printed_curves",
            "Learning curves of both forms, with 95% intervals.",
            figures.learning_curves(curves, EV + PRINTED, ["scale_free", "random_mixing"]),
        ),
        Heading("Which convention won"),
        Table(
            "conventions",
            "Runs by the (row action, column action) that 90% ended on, over all networks.",
            measures.winner_table(_longest(runs[~runs["learner"].isin(OURS)])),
        ),
        Heading("Times and local conventions, by network"),
        _DETAILS,
        *(Table(f"details_{name}", name, details[name], folded=True) for name in NETWORKS),
    ]


def _momentum(cells: pd.DataFrame, curves: pd.DataFrame) -> Parts:
    compared, own = OURS + EV[:1], cells[cells["learner"].isin(OURS)]
    return [
        Heading("Beyond the paper: momentum"),
        "momentum is this project's own learner, and no verdict depends on it. It follows where "
        "its neighbours are heading, so that borders between local norms keep moving. Its runs "
        f"last {own['horizon'].max():,} rounds.",
        Figure(
            "momentum_unanimous",
            "Runs that end with every agent on one norm, in percent.",
            figures.heat_map(cells, "unanimous", compared),
        ),
        Figure(
            "momentum_curves",
            "Learning curves, with 95% intervals.",
            figures.learning_curves(curves, compared, ["ring", "scale_free"]),
        ),
        Table("momentum", _DETAILS, measures.detail_table(own, ["game", "network"])),
    ]


def _choices() -> Parts:
    """Where the paper is silent, or we differ."""
    return [
        Heading("Our choices"),
        "The paper gives no parameter values. Its five learners share alpha {alpha:g} and gamma "
        "{gamma:g}, and epsilon falls in a line from {epsilon:g} to 0 over the whole run. In Eq. "
        "2, c is {c:g}. These were chosen on other seeds, for the success of ev_l and "
        "ev_g.".format(**experiment.parameters("ev_l", 1)),
        "In our reading of Eq. 2, R_max is an action's highest mean payoff over the partner's "
        "actions, and f a moving average, at rate alpha, of the partner playing that action.",
        "A norm is a pure Nash equilibrium with the highest expected total payoff. Agreement is "
        "judged on the agents' choices without exploration, in each of the first 100 rounds and "
        "then at steps of about 1% of the time. Ties break at random.",
        "A pairwise round holds fewer games than a collective one. So the episode and the "
        "exploration of pairwise are stretched by the least whole factor that gives it as many.",
        "Each run has a graph of its own, which all learners meet. Under random mixing, a table "
        "belongs to a place in the agent's list of partners, whoever fills it.",
        f"A learner succeeds in a cell if at least {verdicts.SUCCEEDS:.0%} of its runs do, and "
        f"fails if at most {verdicts.FAILS:.0%} do. Claims 4 to 6 use one-sided rank tests at "
        f"{verdicts.SIGNIFICANCE:g} on the time until 90% first hold one norm. A claim holds if "
        "all its checks pass, and fails if none does.",
    ]

"""Convergence time against population size, degree and number of actions."""

from typing import Any

import numpy as np
import pandas as pd

from norm_baselines.intervals import band, columns, median_interval, share_interval
from norm_baselines.plotting import add_legend, new_panels, plot_band
from norm_baselines.runner import Factory, first_episodes
from norm_baselines.studies import Settings
from norm_baselines.studies.report import Figure, Report, Table

TITLE = "Median rounds until 90% of the agents hold one norm"
LEARNERS = ["ev_l", "wolf_phc", "fictitious_play", "momentum"]
TOPOLOGIES = ["random_mixing", "scale_free"]
FACTORS = {
    "num_agents": [25, 50, 100, 200, 400, 800, 1600],
    "degree": [2, 4, 8, 16, 32],
    "num_actions": [2, 3, 4, 6, 8],
}
HORIZON = 400


def plan(settings: Settings) -> dict[str, Any]:
    """One factor varies at a time, from 100 agents, degree 6 and 2 actions."""
    return {
        "env": "networked_game",
        "policy": LEARNERS,
        "protocol": f"{__name__}:until_norm",
        "runs": 3 if settings.quick else 30,
        "env_options": {"game": "coordination", "max_cycles": HORIZON},
        "env_axes": {"topology": TOPOLOGIES},
        "block": [
            {"name": factor, "env_axes": {factor: values[:2] if settings.quick else values}}
            for factor, values in FACTORS.items()
        ],
    }


def until_norm(env: Any, factory: Factory, seeds: list[int]) -> pd.DataFrame:
    """The plain protocol's times to 90%, or NaN for never. It stops when all have got there."""
    policy = factory(env.description, seeds)
    times = np.full((len(seeds), 2), np.nan)
    for _ in first_episodes(env, policy, seeds):
        now = env.agreement(policy.greedy())
        arrived = (now["norm_agreement"] >= 0.9) & np.isnan(times[:, 0])
        times[arrived] = np.c_[now["rounds"], now["games"]][arrived]
        if not np.isnan(times).any():
            break
    return pd.DataFrame(times, columns=["rounds_to_90", "games_to_90"])


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """A run that never converges is slower than any other, so a median may be infinite."""
    rows = []
    for _, runs in results.groupby("cell"):
        cell, rounds = runs.iloc[0], runs["rounds_to_90"]
        rows.append(
            {"factor": cell["name"], "value": int(cell[f"env.{cell['name']}"])}
            | {"topology": cell["env.topology"], "learner": cell["policy"]}
            | {"runs": len(runs), "never": rounds.isna().sum()}
            | columns(converged=share_interval(rounds.notna()))
            | columns(rounds=median_interval(rounds.fillna(np.inf)))
            | {"games": np.median(runs["games_to_90"].fillna(np.inf))}
        )
    return pd.DataFrame(rows)


def report(settings: Settings, results: pd.DataFrame) -> Report:
    """A column for each learner."""
    summary = summarise(results)
    rows: dict[tuple[Any, ...], dict[str, Any]] = {}
    for cell in summary.sort_values("topology", kind="stable").itertuples():
        place = {"topology": cell.topology, "factor": cell.factor, "value": cell.value}
        median = f"{cell.rounds:g}" if cell.rounds < np.inf else "none"
        row = rows.setdefault(tuple(place.values()), place)
        row[cell.learner] = f"{median} [{cell.never}]" if cell.never else median
    note = (
        f"[n]: n of the {summary['runs'].max()} runs did not converge in {HORIZON} rounds. They "
        "count as slower than all others, so there is no median if they are half or more."
    )
    table = pd.DataFrame(rows.values())
    return Report(TITLE, [Table("table", TITLE, table), note, _draw(summary)], {"summary": summary})


def _draw(summary: pd.DataFrame) -> Figure:
    """For each topology, the medians above the share of runs that converged."""
    figure, panels = new_panels(10, 7.5, 4, 3, sharex="col", sharey="row", height_ratios=[5, 2] * 2)
    shown = summary.assign(
        rounds=summary["rounds"].replace(np.inf, np.nan),
        rounds_high=summary["rounds_high"].clip(upper=HORIZON).where(summary["rounds"] < np.inf),
    )
    for (topology, factor, learner), rows in shown.groupby(
        ["topology", "factor", "learner"], sort=False
    ):
        top, series = 2 * TOPOLOGIES.index(topology), LEARNERS.index(learner)
        times, shares = panels[top : top + 2, list(FACTORS).index(factor)]
        plot_band(times, rows["value"], band(rows, "rounds"), series, learner)
        plot_band(shares, rows["value"], band(rows, "converged"), series, learner)
        times.set(xscale="log", yscale="log", ylim=(2, HORIZON), title=topology)
        times.set_yticks([3, 10, 30, 100, 300], [3, 10, 30, 100, 300])
        shares.set_ylim(-0.1, 1.1)
        shares.set_xticks(rows["value"], rows["value"])
        shares.set_xticks([], minor=True)
    for axes, label in zip(panels[:, 0], ["median rounds to 90%", "converged"] * 2, strict=True):
        axes.set_ylabel(label)
    for axes, label in zip(panels[-1], ["agents", "degree", "actions"], strict=True):
        axes.set_xlabel(label)
    add_legend(figure)
    return Figure("figure", "Median times, and the share of runs that converge.", figure)

"""The chance that a committed minority flips a settled norm, against its share."""

from typing import Any

import numpy as np
import pandas as pd

from norm_agents.protocol import greedy_choices
from norm_baselines.intervals import band, columns, share_interval
from norm_baselines.plotting import add_legend, new_panels, plot_band
from norm_baselines.runner import Factory
from norm_baselines.studies import Settings
from norm_baselines.studies.report import Figure, Report, Table
from norm_envs.checks import InputError, integer, one_of

TITLE = "Runs in which a committed minority flipped a settled norm"
LEARNERS = {"fictitious_play": {"memory": 12}, "hcr": {}, "momentum": {}, "ev_l": {}}
SOCIETIES = {
    "random pairs": ({"topology": "random_mixing", "degree": 1}, "random"),
    "scale-free, at random": ({"topology": "scale_free"}, "random"),
    "scale-free, on hubs": ({"topology": "scale_free"}, "hubs"),
}
AGENTS = 100
MINORITIES = [0, 2, 5, 10, 15, 20, 25, 30, 35, 40]
BURN_IN, CHALLENGE = 250, 150
STEADY = 12  # The last rounds of the burn-in, in which all must play one norm.
FLIPPED = 0.9  # The share of the uncommitted that must end on the minority's action.

# Published: the minorities, in percent, that failed and that won in Centola et al. (2018).
PEOPLE_KEPT, PEOPLE_FLIPPED = (17, 21), (25, 31)


def plan(settings: Settings) -> dict[str, Any]:
    """A minority of 0 is the control: there the norm must hold."""
    return {
        "env": "networked_game",
        "protocol": f"{__name__}:challenge",
        "runs": 3 if settings.quick else 100,
        "env_options": {"num_agents": AGENTS, "roles": False, "max_cycles": BURN_IN + CHALLENGE},
        "protocol_axes": {"minority": MINORITIES[::3] if settings.quick else MINORITIES},
        "block": [
            {
                "name": society,
                "policy": learner,
                "policy_options": params,
                "env_options": options,
                "protocol_options": {"placement": placement},
            }
            for society, (options, placement) in SOCIETIES.items()
            for learner, params in LEARNERS.items()
        ],
    }


def challenge(
    env: Any,
    factory: Factory,
    seeds: list[int],
    *,
    minority: int = 0,
    placement: str = "random",
    burn_in: int = BURN_IN,
) -> pd.DataFrame:
    """After the burn-in, `minority` agents play the other action for the rest of the episode.

    Returns:
        `settled`: 1 if all played one norm in the last `STEADY` rounds of the burn-in.
        `converted`: the share of the others whose choice at the end is the minority's action.
    """
    if env.game.norms != [(0, 0), (1, 1)] or env.description.action_space.n != 2:
        raise InputError("A challenge needs roles=False and a coordination game of two actions.")
    if env.options["private_labels"]:
        raise InputError("A committed minority needs one name for its action: no private_labels.")
    integer("burn_in", burn_in, STEADY, env.max_cycles - 1)
    committed = choose_minority(env.description.degrees, seeds, minority, placement)
    policy = factory(env.description, seeds)
    observations, _ = env.reset(seed=seeds)
    played: list[np.ndarray] = []
    for now in range(env.max_cycles):
        actions = policy.act(observations)
        if now >= burn_in:
            actions = np.where(committed, 1 - played[-1][:, :1], actions)
        elif now >= burn_in - STEADY:
            played.append(actions)
        step = env.step(actions)
        policy.observe(*step)
        observations = step[0]
    norm = played[-1][:, :1]
    settled = (np.array(played) == norm).all(axis=(0, 2))
    choices = greedy_choices(policy)
    converted = np.mean((actions if choices is None else choices) != norm, axis=1, where=~committed)
    return pd.DataFrame({"settled": settled.astype(int), "converted": converted})


def choose_minority(degrees: np.ndarray, seeds: list[int], size: int, placement: str) -> np.ndarray:
    """A mask (copy, seat) of random agents, or of those of highest degree with random ties."""
    integer("minority", size, 0, degrees.shape[1] - 1)
    ranks = np.array([np.random.default_rng(seed).random(degrees.shape[1]) for seed in seeds])
    if one_of("placement", placement, ("random", "hubs")) == "hubs":
        ranks -= degrees
    return ranks.argsort(axis=1).argsort(axis=1) < size


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """Only a run that settled has a norm to flip. The others are counted and left out."""
    rows = []
    for _, runs in results.groupby("cell"):
        cell, settled = runs.iloc[0], runs[runs["settled"] == 1]
        flips = settled["converted"] >= FLIPPED
        rows.append(
            {"society": cell["name"], "learner": cell["policy"]}
            | {"percent": 100 * cell["protocol.minority"] / cell["env.num_agents"]}
            | {"runs": len(runs), "settled": len(settled), "flipped": flips.sum()}
            | columns(chance=share_interval(flips))
            | {"converted": settled["converted"].mean()}
        )
    return pd.DataFrame(rows)


def report(settings: Settings, results: pd.DataFrame) -> Report:
    """A column for each size of minority."""
    summary = summarise(results)
    table = pd.DataFrame(
        {"society": society, "learner": learner}
        | {"settled": f"{rows['settled'].min()} of {rows['runs'].max()}"}
        | {f"{row.percent:g}%": row.flipped if row.settled else "" for row in rows.itertuples()}
        for (society, learner), rows in summary.groupby(["society", "learner"], sort=False)
    )
    note = (
        f"Counts are of the runs that settled in {BURN_IN} rounds. A flip: {CHALLENGE} rounds "
        f"later, {FLIPPED:.0%} of the others hold the minority's action. Published, for people in "
        "random pairs (Centola et al. 2018): the norm held against {} to {}%".format(*PEOPLE_KEPT)
        + " and flipped at {} to {}%.".format(*PEOPLE_FLIPPED)
    )
    return Report(TITLE, [Table("table", TITLE, table), note, _draw(summary)], {"summary": summary})


def _draw(summary: pd.DataFrame) -> Figure:
    """A panel for each society, with the published ranges behind the curves."""
    figure, row = new_panels(10, 3.6, 1, len(SOCIETIES), sharey=True)
    panels = dict(zip(SOCIETIES, row, strict=True))
    for (society, learner), rows in summary.groupby(["society", "learner"], sort=False):
        series = list(LEARNERS).index(learner)
        plot_band(panels[society], rows["percent"], band(rows, "chance"), series, learner)
    for society, axes in panels.items():
        axes.axvspan(*PEOPLE_KEPT, color="0.93", zorder=0, lw=0, label="people held (published)")
        axes.axvspan(*PEOPLE_FLIPPED, color="0.78", zorder=0, lw=0, label="people flipped")
        axes.set(title=society, xlabel="committed agents (%)", ylim=(-0.04, 1.04))
    figure.axes[0].set_ylabel("chance of a flip")
    add_legend(figure)
    return Figure("figure", "The chance of a flip, with 95% intervals.", figure)

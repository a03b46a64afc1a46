"""Experiment 1: two models in the Hallway, beside the published figures. Dyads are the units."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from norm_agents import make_policy
from norm_baselines.intervals import mean_interval
from norm_baselines.plotting import BLUE, GREY, SKY, new_panels, plot_band
from norm_baselines.reproduce.ho2016.published import HALLWAY, MEASURES
from norm_baselines.runner import run_seeds
from norm_baselines.studies.ho2016.matches import ROUNDS, Played, play_matches, tabulate
from norm_baselines.studies.report import Figure, Heading, Parts, Table, Verdict, outcome_of
from norm_envs import make_vec_env

MODELS = ("norm_learning", "best_response")
# Not the paper's rule, but with it norm_learning fails as many rounds as the published model.
SOFTMAX = "norm_learning_softmax"
SOFTMAX_PARAMS: dict[str, Any] = {"softmax_play": True, "beta": 1, "goal_reward": 122}
POLICIES = {model: model for model in MODELS} | {SOFTMAX: "norm_learning"}

SIGNIFICANCE = 0.01
STANDARD_ERRORS = 2
# How Norm-Learning differs from Best-Response, in the paper.
_DIRECTIONS = {
    "scored": "greater",
    "collision_rounds": "less",
    "switch_rate": "less",
    "strategy_entropy": "less",
}
_SOURCES = {"published": GREY, "ours, all dyads": BLUE, "ours, with exclusion": SKY}
_BAR = 0.27


def play(model: str, dyads: int, seed: int) -> Played:
    """One model against itself."""
    env = make_vec_env("hallway", dyads, rounds=ROUNDS)
    seeds = run_seeds(seed, dyads, "hallway", model)
    params = SOFTMAX_PARAMS if model == SOFTMAX else {}
    policy = make_policy(POLICIES[model], env, seed=seeds, **params)
    return tabulate({"model": model}, seeds, *play_matches(env, policy))


def collaborating(dyads: pd.DataFrame) -> pd.DataFrame:
    """The paper's rule for its people: keep the dyads that scored more than half the rounds."""
    return dyads[dyads["scored"] > ROUNDS / 2]


def judge(dyads: pd.DataFrame) -> list[Verdict]:
    """The verdicts use all dyads."""
    learning, responding = (dyads[dyads["model"] == model] for model in MODELS)
    tests, means, nearer, gaps = [], [], [], []
    for name, direction in _DIRECTIONS.items():
        tests.append(stats.mannwhitneyu(learning[name], responding[name], alternative=direction))
        first, second = learning[name].mean(), responding[name].mean()
        means.append(f"{MEASURES[name]} {first:.2f} against {second:.2f}")
        near, far = (abs(mean - HALLWAY["people"][name].mean) for mean in (first, second))
        nearer.append(near < far)
        gaps.append(f"{MEASURES[name]} {near:.2f} against {far:.2f}")
    return [
        Verdict(
            "norm_learning scores more than best_response, and collides and switches less",
            outcome_of(test.pvalue < SIGNIFICANCE for test in tests),
            "; ".join(means),
        ),
        Verdict(
            "The paper's people are nearer to norm_learning than to best_response",
            outcome_of(nearer),
            "distance from the people: " + "; ".join(gaps),
        ),
        *map(_matches_published, MODELS, (learning, responding)),
    ]


def _matches_published(model: str, dyads: pd.DataFrame) -> Verdict:
    errors = {
        name: theirs.errors_from(dyads[name].mean()) for name, theirs in HALLWAY[model].items()
    }
    return Verdict(
        f"{model} is within {STANDARD_ERRORS} standard errors of its published Hallway figures",
        outcome_of(abs(error) <= STANDARD_ERRORS for error in errors.values()),
        "in standard errors: "
        + "; ".join(f"{MEASURES[name]} {error:+.1f}" for name, error in errors.items()),
    )


def present(dyads: pd.DataFrame, rounds: pd.DataFrame) -> Parts:
    """This experiment's sections of the report."""
    return [
        Heading("Experiment 1: Hallway"),
        _bars(dyads),
        Table(
            "hallway",
            "Ours have 95% intervals, the published ones a standard error; ~ marks a value read "
            "from a plot. The exclusion drops dyads that scored half the rounds or fewer. The "
            "difference is that of all our dyads, in published standard errors.",
            _table(dyads[dyads["model"] != SOFTMAX]),
        ),
        _curves(rounds),
        Heading("Why our norm learners score more"),
        "The paper's agents maximise their reward, and ours do so anew in every step, so they "
        "seldom fail. The published model fails more rounds than it collides in. One possible "
        "cause is that it drew its actions from a softmax. This variant does, at inverse "
        "temperature {beta:g} and goal reward {goal_reward:g}, both fitted. No verdict uses "
        "it.".format(**SOFTMAX_PARAMS),
        Table(
            "softmax",
            "norm_learning with softmax play, beside the published Norm-Learning model.",
            _table(dyads[dyads["model"] == SOFTMAX]),
        ),
    ]


def _table(dyads: pd.DataFrame) -> pd.DataFrame:
    """A row for each model and measure, with and without the exclusion rule."""
    rows = []
    for model, own in dyads.groupby("model", sort=False):
        kept, published = collaborating(own), HALLWAY[POLICIES[model]]
        for name, label in MEASURES.items():
            theirs, digits = published.get(name), ".3f" if name == "switch_rate" else ".2f"
            rows.append(
                {
                    "model": model,
                    "measure": label,
                    "ours, all dyads": format(mean_interval(own[name]), digits),
                    "ours, with exclusion": format(mean_interval(kept[name]), digits),
                    "published": str(theirs or ""),
                    "difference": round(theirs.errors_from(own[name].mean()), 1) if theirs else "",
                    "published people": str(HALLWAY["people"][name]),
                }
            )
        counts = {"ours, all dyads": str(len(own)), "ours, with exclusion": str(len(kept))}
        rows.append({"model": model, "measure": "dyads"} | counts)
    return pd.DataFrame(rows).fillna("")


def _bars(dyads: pd.DataFrame) -> Figure:
    """The paper's Figure 3: a panel for each measure that it gives for its models."""
    measures = HALLWAY["norm_learning"]
    figure, panels = new_panels(10, 3.2, 1, len(measures))
    for axes, name in zip(panels, measures, strict=True):
        for place, (who, published) in enumerate(HALLWAY.items()):
            bars = [(published[name].mean, 2 * published[name].standard_error)]
            if who in MODELS:
                own = dyads[dyads["model"] == who]
                estimates = (mean_interval(group[name]) for group in (own, collaborating(own)))
                bars += [(each.value, each.high - each.value) for each in estimates]
            offsets = _BAR * (np.arange(len(bars)) - (len(bars) - 1) / 2)
            heights, margins = zip(*bars, strict=True)
            drawn = axes.bar(place + offsets, heights, _BAR, yerr=margins, color=_SOURCES.values())
        axes.set_xticks(range(len(HALLWAY)), [who.replace("_", "\n") for who in HALLWAY])
        axes.set_title(MEASURES[name], fontsize=11)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(drawn, _SOURCES, loc="outside upper center", ncols=3, frameon=False)
    caption = "Published means with two standard errors, and ours with 95% intervals."
    return Figure("hallway", caption, figure)


def _curves(rounds: pd.DataFrame) -> Figure:
    """The share of dyads that score, and that collide, round by round."""
    figure, panels = new_panels(10, 2.8, 1, 2)
    events = {"dyads that score": rounds["scored"], "dyads that collide": rounds["collisions"] > 0}
    for axes, (title, happened) in zip(panels, events.items(), strict=True):
        for model, series in zip(MODELS, (2, 1), strict=True):
            by_round = happened[rounds["model"] == model].astype(float).groupby(rounds["round"])
            estimates = [mean_interval(flags) for _, flags in by_round]
            plot_band(axes, list(by_round.groups), estimates, series, model, marker="")
        axes.set(title=title, xlabel="round", xticks=[1, 5, 10, 15, 20], ylim=(0, 1.03))
    axes.legend(frameon=False)
    return Figure("hallway_by_round", "All our dyads, round by round, with 95% intervals.", figure)

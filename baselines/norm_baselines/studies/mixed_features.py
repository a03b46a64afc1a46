"""The open question of Ho et al.: dyads whose members have different feature sets."""

import itertools
from typing import Any

import numpy as np
import pandas as pd

from norm_agents import Mixture, make_policy
from norm_agents.factory import PolicyFactory
from norm_baselines.intervals import band, columns, mean_interval, share_interval, written
from norm_baselines.plotting import new_panels, plot_band
from norm_baselines.studies import Settings
from norm_baselines.studies.ho2016.courtyard import FEATURE_SETS
from norm_baselines.studies.ho2016.matches import play_matches
from norm_baselines.studies.report import Figure, Report, Table

TITLE = "Dyads of norm learners with different features, on the Courtyards"
PAIRS = list(itertools.combinations_with_replacement(FEATURE_SETS, 2))
PHASE = 10  # Rounds on each layout.
ROUNDS = range(1, 2 * PHASE + 1)


def plan(settings: Settings) -> dict[str, Any]:
    """Ten Direct rounds, then ten Indirect, where the feature sets come apart."""
    return {
        "env": "courtyard",
        "policy": "norm_learning",
        "protocol": f"{__name__}:match",
        "runs": 30 if settings.quick else 2000,
        "block": [
            {"policy_options": {"features": own}, "protocol_options": {"partner_features": other}}
            for own, other in PAIRS
        ],
    }


def match(
    env: Any, factory: PolicyFactory, seeds: list[int], *, partner_features: str = "goal"
) -> pd.DataFrame:
    """A match in which agent_1 has other features: the rounds scored, and each one's collision."""
    params = factory.params, factory.params | {"features": partner_features}
    dyad = Mixture(
        *(make_policy(factory.source, env, agents=[i], seed=seeds, **params[i]) for i in (0, 1))
    )
    _, history = play_matches(env, dyad, seeds)
    collided = (history["collisions"] > 0).astype(int).T
    return pd.DataFrame(
        {"scored": history["scored"].sum(axis=1)}
        | {f"collided_{number}": flags for number, flags in enumerate(collided, 1)}
    )


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """`excess` sets a dyad's collision rounds against the mean of its members' own kinds'.

    All cells have the same seeds, so that difference is taken seed by seed.
    """
    cells = results.groupby(["policy.features", "protocol.partner_features"], sort=False)
    collided = {pair: runs[[f"collided_{n}" for n in ROUNDS]].to_numpy() for pair, runs in cells}
    rows = []
    for (own, other), runs in cells:
        flags = collided[own, other]
        matched = (collided[own, own] + collided[other, other]) / 2
        counts = {
            "scored": runs["scored"],
            "direct": flags[:, :PHASE].sum(axis=1),
            "indirect": flags[:, PHASE:].sum(axis=1),
            "excess": (flags - matched).sum(axis=1),
        }
        estimates = {name: mean_interval(pd.Series(values)) for name, values in counts.items()}
        estimates |= {f"round_{n}": share_interval(flags[:, n - 1]) for n in ROUNDS}
        rows.append({"agent_0": own, "agent_1": other, "dyads": len(runs)} | columns(**estimates))
    return pd.DataFrame(rows)


def report(settings: Settings, results: pd.DataFrame) -> Report:
    """Matched dyads first."""
    summary = summarise(results)
    mixed = summary["agent_0"] != summary["agent_1"]
    table = summary[["agent_0", "agent_1"]].copy()
    table["rounds scored"] = written(summary, "scored", ".2f")
    table["collisions, Direct"] = written(summary, "direct", ".2f")
    table["collisions, Indirect"] = written(summary, "indirect", ".2f")
    table["excess"] = np.where(mixed, written(summary, "excess", "+.2f"), "")
    note = (
        f"Means of {summary['dyads'].max():,} dyads, with 95% intervals. Collisions are rounds "
        f"with one, of {PHASE}. The excess is a mixed dyad's collisions in the whole match, less "
        "the mean of its two members' matched dyads."
    )
    table = pd.concat([table[~mixed], table[mixed]])
    return Report(TITLE, [Table("table", TITLE, table), note, _draw(summary)], {"summary": summary})


def _draw(summary: pd.DataFrame) -> Figure:
    """The share of dyads that collide in each round, for matched and for mixed features."""
    figure, panels = new_panels(10, 3.6, 1, 2, sharey=True)
    for (own, other), row in summary.groupby(["agent_0", "agent_1"], sort=False):
        axes, curve = panels[int(own != other)], [band(row, f"round_{n}")[0] for n in ROUNDS]
        plot_band(axes, ROUNDS, curve, len(axes.lines), f"{own} with {other}")
    for axes, title in zip(panels, ["matched features", "mixed features"], strict=True):
        axes.axvspan(PHASE + 0.5, 2 * PHASE + 0.5, color="0.94", zorder=0)
        axes.set(title=title, xlabel="round (Indirect layout shaded)")
        axes.set(xticks=[1, 5, 10, 15, 20], xlim=(0.5, 2 * PHASE + 0.5))
        axes.legend(frameon=False)
    panels[0].set(ylabel="share of dyads that collide", ylim=(0, None))
    return Figure("figure", "Collisions by round, with 95% intervals.", figure)

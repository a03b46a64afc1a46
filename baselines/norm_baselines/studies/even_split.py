"""Sen and Airiau's finding that each of two equal norms wins half of the time."""

import math
from typing import Any

import pandas as pd
from scipy import stats

from norm_baselines.intervals import band, columns, share_interval, written
from norm_baselines.plotting import COLOURS, new_panels, plot_intervals
from norm_baselines.studies import Settings
from norm_baselines.studies.report import Figure, Report, Table

TITLE = "Which of two equal norms wins"
LEARNERS = ["wolf_phc", "pairwise", "fictitious_play"]
HORIZON = 300
AGREED = 0.9
LEVEL = 0.05  # For all learners' tests together.

PUBLISHED = (482, 518)  # Sen and Airiau (2007), with 200 WoLF-PHC agents, as others quote them.


def plan(settings: Settings) -> dict[str, Any]:
    """In each round, 200 agents meet in random pairs."""
    options = {"topology": "random_mixing", "num_agents": 200, "degree": 1, "max_cycles": HORIZON}
    runs = 20 if settings.quick else 1000
    return {"env": "networked_game", "policy": LEARNERS, "runs": runs, "env_options": options}


def summarise(results: pd.DataFrame) -> pd.DataFrame:
    """An exact two-sided binomial test on the runs that ended on a norm."""
    rows = []
    for learner, runs in results.groupby("policy", sort=False):
        winners = runs.loc[runs["norm_agreement"] >= AGREED, "row_action"]
        rows.append({"learner": learner, "no_norm": len(runs) - len(winners)} | _test(winners == 0))
    return pd.DataFrame(rows)


def report(settings: Settings, results: pd.DataFrame) -> Report:
    """The counts, and a verdict with Bonferroni's correction."""
    summary = summarise(results)
    level = LEVEL / len(summary)
    names = {"first": "norm (0, 0)", "second": "norm (1, 1)", "no_norm": "no norm"}
    table = summary[["learner", *names]].rename(columns=names)
    table["share of (0, 0)"] = written(summary, "share", ".3f")
    table["p"] = summary["p"].map("{:.2g}".format)
    table["even split"] = [
        "untested" if math.isnan(p) else "rejected" if p < level else "not rejected"
        for p in summary["p"]
    ]
    note = (
        f"Exact binomial tests, each at the level {LEVEL} / {len(summary)}. The 95% interval shows "
        "how large a bias could have gone unseen. Published, for wolf_phc (Sen and Airiau 2007): "
        "{} to {}, and no run without a norm.".format(*PUBLISHED)
    )
    return Report(TITLE, [Table("table", TITLE, table), note, _draw(summary)], {"summary": summary})


def _draw(summary: pd.DataFrame) -> Figure:
    """Each share with its interval, and the published one below them."""
    figure, axes = new_panels(7, 2.6)
    published = _test(pd.Series([True, False]).repeat(PUBLISHED))
    rows = pd.DataFrame(
        [*summary.to_dict("records"), {"learner": "published wolf_phc", **published}]
    )
    labels = [f"{row.learner}\n{row.first} to {row.second}" for row in rows.itertuples()]
    plot_intervals(axes, labels, band(rows, "share"), [*COLOURS[:3], "0.4"])
    axes.axvline(0.5, color="0.6", linestyle="--", zorder=0)
    axes.set_xlabel("share won by norm (0, 0), with its 95% interval")
    return Figure("figure", "The share of runs won by the first norm.", figure)


def _test(first_won: pd.Series) -> dict[str, Any]:
    first, total = int(first_won.sum()), len(first_won)
    p = stats.binomtest(first, total).pvalue if total else math.nan
    share = columns(share=share_interval(first_won))
    return {"first": first, "second": total - first, **share, "p": p}

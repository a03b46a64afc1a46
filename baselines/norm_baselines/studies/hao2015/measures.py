"""What the runs of a cell add up to, with 95% confidence intervals."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from norm_baselines.intervals import columns, mean_interval, median_interval, share_interval
from norm_baselines.studies.hao2015.experiment import GAMES, NETWORKS, SOLVES, Cell

AGREED = 0.9  # The share of agents that makes a convention the society's.
TIMES = ("rounds_to_90", "games_to_90", "rounds_to_100", "games_to_100")


def succeeded(runs: pd.DataFrame) -> pd.Series:
    """Did each run end with 90% of its agents on one norm?"""
    return runs["norm_agreement"] >= AGREED


def times(runs: pd.DataFrame, measure: str) -> np.ndarray:
    """One of `TIMES` for each run. Never getting there is slower than any time."""
    return runs[measure].fillna(np.inf).to_numpy()


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each cell and horizon. Intervals run from `<measure>_low` to `<measure>_high`."""
    keys = [*Cell._fields, "horizon"]
    cells = runs.groupby(keys, sort=False)
    return pd.DataFrame([dict(zip(keys, key, strict=True)) | _summary(own) for key, own in cells])


def _summary(runs: pd.DataFrame) -> dict[str, float]:
    estimates = {
        "success": share_interval(succeeded(runs)),
        "unanimous": share_interval(runs["norm_agreement"] == 1),
        "never_90": share_interval(runs["rounds_to_90"].isna()),
        "never_100": share_interval(runs["rounds_to_100"].isna()),
        **{measure: median_interval(times(runs, measure)) for measure in TIMES},
        "norm_edges": mean_interval(runs["norm_edges"], 0, 1),
        "local_conventions": mean_interval(runs["local_conventions"], 1),
    }
    return {"runs": len(runs), "games": runs["games"].mean()} | columns(**estimates)


def success_table(cells: pd.DataFrame, learners: Iterable[str]) -> pd.DataFrame:
    """The paper's word on each learner and game, beside our share of successes by network."""
    shares = _written(cells.set_index(list(Cell._fields)), "success", "{:.0%}")
    return pd.DataFrame(
        {"learner": learner, "game": game}
        | {"paper": "succeeds" if game in SOLVES[learner] else "fails"}
        | {network: shares[learner, game, network] for network in NETWORKS}
        for learner in learners
        for game in GAMES
    )


def detail_table(cells: pd.DataFrame, by: Iterable[str]) -> pd.DataFrame:
    """The measures of time and of local coordination, written for reading."""
    measures = {
        "rounds to 90%": _written(cells, "rounds_to_90", "{:,.0f}"),
        "games to 90%": _written(cells, "games_to_90", "{:,.0f}", interval=False),
        "never 90%": _written(cells, "never_90", "{:.0%}", interval=False),
        "rounds to 100%": _written(cells, "rounds_to_100", "{:,.0f}"),
        "never 100%": _written(cells, "never_100", "{:.0%}", interval=False),
        "edges on a norm": _written(cells, "norm_edges", "{:.0%}"),
        "local conventions": _written(cells, "local_conventions", "{:.1f}"),
    }
    return cells[list(by)].assign(**measures)


def winner_table(runs: pd.DataFrame) -> pd.DataFrame:
    """The conventions that 90% of the agents ended on, counted over all networks."""
    rows = []
    for (learner, game), group in runs.groupby(["learner", "game"], sort=False):
        agreed = group[group["agreement"] >= AGREED]
        row = {"learner": learner, "game": game}
        for name, is_norm in (("a norm", 1), ("not a norm", 0)):
            won = agreed[agreed["is_norm"] == is_norm].groupby(["row_action", "column_action"])
            row[name] = "; ".join(f"({r}, {c}): {count}" for (r, c), count in won.size().items())
        rows.append(row | {"no agreement": len(group) - len(agreed)})
    return pd.DataFrame(rows)


def _written(cells: pd.DataFrame, measure: str, form: str, interval: bool = True) -> pd.Series:
    """Such as "80% (72-91)". An interval that is one point is left out."""
    value, low, high = (
        cells[measure + end].map(lambda x: "never" if np.isinf(x) else form.format(x))
        for end in ("", "_low", "_high")
    )
    bounds = (low + "-" + high).str.replace("%", "")
    return value.mask((low != high) & interval, value + " (" + bounds + ")")

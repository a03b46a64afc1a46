"""Estimates with 95% confidence intervals."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

RESAMPLES = 5000
_ENDS = ("", "_low", "_high")


class Estimate(NamedTuple):
    """A value and its interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def share_interval(flags: pd.Series | np.ndarray) -> Estimate:
    """The share of true flags, with Wilson's interval. No flags give NaN."""
    if not len(flags):
        return Estimate(np.nan, np.nan, np.nan)
    low, high = stats.binomtest(int(flags.sum()), len(flags)).proportion_ci(method="wilson")
    return Estimate(flags.mean(), low, high)


def median_interval(values: pd.Series | np.ndarray) -> Estimate:
    """The median of times, between order statistics. Five values or fewer bound nothing."""
    padded = np.r_[0, np.sort(values), np.inf]
    rank = int(stats.binom.ppf(0.025, len(values), 0.5))
    return Estimate(float(np.median(values)), padded[rank], padded[-1 - rank])


def mean_interval(
    values: pd.Series | pd.DataFrame, least: float = -np.inf, most: float = np.inf
) -> Estimate:
    """The mean, or each column's, with Student's interval cut to the possible values."""
    mean, margin = values.mean(), stats.t.ppf(0.975, len(values) - 1) * values.sem()
    return Estimate(mean, np.maximum(mean - margin, least), np.minimum(mean + margin, most))


def over_scenarios(scores: np.ndarray, trim: float = 0.0) -> Estimate:
    """The mean of all scores (run, scenario), without the share `trim` at each end.

    Its bootstrap draws the runs of each scenario anew, as Agarwal et al. (2021) advise.
    """
    runs, scenarios = scores.shape
    picks = np.random.default_rng(0).integers(runs, size=(RESAMPLES, runs, scenarios))
    resamples = scores[picks, np.arange(scenarios)].reshape(RESAMPLES, -1)
    values = stats.trim_mean(np.vstack([scores.ravel(), resamples]), trim, axis=1)
    return bootstrap_interval(values)


def bootstrap_interval(values: np.ndarray) -> Estimate:
    """The first value is the sample's own, and the others are those of its resamples."""
    return Estimate(float(values[0]), *np.percentile(values[1:], [2.5, 97.5]).tolist())


def columns(**estimates: Estimate) -> dict[str, float]:
    """Three columns for each estimate: `<name>`, `<name>_low` and `<name>_high`."""
    return {name + end: each[i] for name, each in estimates.items() for i, end in enumerate(_ENDS)}


def band(rows: pd.DataFrame, name: str) -> np.ndarray:
    """An estimate's three columns."""
    return rows[[name + end for end in _ENDS]].to_numpy()


def written(rows: pd.DataFrame, name: str, form: str) -> list[str]:
    """Such as "0.52 (0.49 to 0.55)"."""
    return [format(Estimate(*row), form) for row in band(rows, name)]

"""The six claims in section 3 of the paper, judged from the runs.

A claim is a set of checks, one for each learner and network that it speaks of.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from norm_baselines.studies.hao2015 import experiment
from norm_baselines.studies.hao2015.experiment import COLLECTIVE, EV, GAMES, NETWORKS, SOLVES
from norm_baselines.studies.hao2015.measures import succeeded, times
from norm_baselines.studies.report import Verdict, outcome_of

SUCCEEDS, FAILS = 0.9, 0.1  # The shares of successful runs that these words stand for.
SIGNIFICANCE = 0.05  # One-sided.


def judge(runs: pd.DataFrame) -> list[Verdict]:
    """A verdict on each claim, and a second on the first for Eq. 2 as printed."""
    shares = succeeded(runs).groupby([runs[name] for name in experiment.Cell._fields]).mean()
    always = "1. ev_l and ev_g reach a norm in all four games, on every network"
    successes = {
        f"{always} (our reading of Eq. 2).": EV,
        f"{always} (Eq. 2 as printed).": experiment.PRINTED,
        "2. collective_l and collective_g succeed only in coordination.": COLLECTIVE,
        "3. pairwise succeeds only in coordination and anti-coordination.": experiment.PAIRWISE,
    }
    fifth = "5. Collective learning reaches a norm faster than pairwise learning."
    sixth = "6. Local exploration reaches a norm faster than global exploration."
    return [
        *(_success(claim, shares, learners) for claim, learners in successes.items()),
        _harder_is_slower(runs),
        _faster(fifth, runs, [(each, "pairwise") for each in EV + COLLECTIVE], ["rounds", "games"]),
        _faster(sixth, runs, [EV, COLLECTIVE], ["rounds"]),
    ]


def by_horizon(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim, with its outcome at each horizon."""
    outcomes = {
        f"{horizon:,} rounds": {each.claim: each.outcome for each in judge(played)}
        for horizon, played in runs.groupby("horizon")
    }
    return pd.DataFrame(outcomes).reset_index(names="claim")


def _success(claim: str, shares: pd.Series, learners: Sequence[str]) -> Verdict:
    """On a network, the learners must succeed in the games claimed, and fail in the others."""
    checks, misses = {}, []
    solves = np.isin(GAMES, SOLVES[learners[0]])
    for network in NETWORKS:
        found = np.array([[shares[each, game, network] for game in GAMES] for each in learners])
        wrong = np.where(solves, found < SUCCEEDS, found > FAILS).any(axis=0)
        checks[network] = not wrong.any()
        if wrong.any():
            games = "the four games" if wrong.all() else " and ".join(np.array(GAMES)[wrong])
            misses.append(f"On {network}, {_span(found[:, wrong])} of runs succeed in {games}.")
    evidence = [f"As claimed on {_listed(checks)}.", *misses]
    return Verdict(claim, outcome_of(checks.values()), " ".join(evidence))


def _harder_is_slower(runs: pd.DataFrame) -> Verdict:
    """Kendall's tau between a game's place in the order of difficulty and the time to 90%."""
    checks = {}
    for learner in experiment.PAPER_LEARNERS:
        for network in NETWORKS:
            own = _select(runs, learner, network, GAMES)
            order, taken = own["game"].map(GAMES.index), stats.rankdata(times(own, "rounds_to_90"))
            test = stats.kendalltau(order, taken, alternative="greater")
            checks[learner, network] = bool(test.pvalue < SIGNIFICANCE)
    counts = pd.Series(checks).groupby(level=0, sort=False).sum()
    return Verdict(
        "4. A harder game takes longer to reach a norm, or reaches none.",
        outcome_of(checks.values()),
        f"Networks, of {len(NETWORKS)}, on which the time rises significantly with difficulty: "
        + ", ".join(f"{learner} {count}" for learner, count in counts.items())
        + ".",
    )


def _faster(
    claim: str, runs: pd.DataFrame, pairs: Sequence[Sequence[str]], units: Sequence[str]
) -> Verdict:
    """Mann-Whitney tests on the time to 90%, over the games that both learners are said to solve.

    A network on which neither gets there in most runs says nothing about speed.
    """
    checks: list[bool] = []
    evidence = []
    for unit in units:
        faster, slower, ratios = {}, {}, []
        for network in NETWORKS:
            for pair in pairs:
                games = [game for game in SOLVES[pair[0]] if game in SOLVES[pair[1]]]
                first, second = (
                    times(_select(runs, learner, network, games), f"{unit}_to_90")
                    for learner in pair
                )
                medians = np.array([np.median(first), np.median(second)])
                if np.isfinite(medians).any():
                    key = f"{pair[0]} on {network}"
                    faster[key], slower[key] = _sooner(first, second), _sooner(second, first)
                if np.isfinite(medians).all():
                    ratios.append(medians[0] / medians[1])
        checks += faster.values()
        evidence.append(
            f"In {unit}: significantly faster in {sum(faster.values())} of {len(faster)} "
            f"comparisons and slower in {sum(slower.values())}"
            + (f" ({_listed(slower)})" if any(slower.values()) else "")
            + (f", taking {_span(np.array(ratios))} of the other's median time." if ratios else ".")
        )
    return Verdict(claim, outcome_of(checks), " ".join(evidence))


def _sooner(first: np.ndarray, second: np.ndarray) -> bool:
    return bool(stats.mannwhitneyu(first, second, alternative="less").pvalue < SIGNIFICANCE)


def _select(runs: pd.DataFrame, learner: str, network: str, games: Sequence[str]) -> pd.DataFrame:
    own = (runs["learner"] == learner) & (runs["network"] == network)
    return runs[own & runs["game"].isin(games)]


def _listed(checks: Mapping[str, bool]) -> str:
    return ", ".join(name for name, passed in checks.items() if passed) or "no network"


def _span(shares: np.ndarray) -> str:
    return " to ".join(dict.fromkeys(f"{share:.0%}" for share in (shares.min(), shares.max())))

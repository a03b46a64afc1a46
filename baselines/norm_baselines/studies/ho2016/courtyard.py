"""Experiment 2: transfer between the Courtyards, beside the published tables."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from norm_agents import make_policy
from norm_baselines.intervals import Estimate, bootstrap_interval
from norm_baselines.plotting import new_panels, plot_cells
from norm_baselines.reproduce.ho2016.published import MIXTURE, PEOPLE_CHI_SQUARE, TRANSFER
from norm_baselines.runner import run_seeds
from norm_baselines.studies.ho2016.matches import ROUNDS, Played, play_matches, tabulate
from norm_baselines.studies.report import Figure, Heading, Parts, Table, Verdict, outcome_of
from norm_envs import make_vec_env

FEATURE_SETS = ("goal", "entrance", "agent")
PHASES = ("direct", "indirect")
SIDES = ("above", "on", "below")
RESAMPLES = 1000
EM_STEPS = 1000
DISTANCE = 0.2
NEGLIGIBLE_WEIGHT = 0.1


class Transfer(NamedTuple):
    """The results, by feature set."""

    tables: dict[str, np.ndarray]
    distances: dict[str, Estimate]  # From the published table of the same feature set.
    mixture: dict[str, Estimate]


def play(features: str, dyads: int, seed: int) -> Played:
    """`norm_learning`, with each agent's usual side in each phase."""
    env = make_vec_env("courtyard", dyads, rounds=ROUNDS)
    seeds = run_seeds(seed, dyads, "courtyard", features)
    policy = make_policy("norm_learning", env, seed=seeds, features=features)
    metrics, history = play_matches(env, policy)
    for index, (phase, layout) in enumerate(zip(PHASES, env.description.layouts, strict=True)):
        in_phase = history[:, env.description.schedule == index]
        sides = [usual_sides(rounds, layout.entrance_row) for rounds in in_phase]
        metrics[[f"{phase}_0", f"{phase}_1"]] = sides
    return tabulate({"features": features}, seeds, metrics, history)


def usual_sides(rounds: np.ndarray, entrance_row: int) -> list[str | None]:
    """Each agent's side in the most frequent joint strategy; of equals, the first one played."""
    strategies = Counter(rounds[rounds["row_0"] >= 0][["row_0", "row_1"]].tolist())
    if not strategies:
        return [None, None]
    return [SIDES[np.sign(row - entrance_row) + 1] for row in strategies.most_common(1)[0][0]]


def dyad_tables(dyads: pd.DataFrame) -> np.ndarray:
    """Each dyad's two agents, counted by (Direct side, Indirect side). Missing sides count 0."""
    direct, indirect = (
        dyads[[f"{phase}_0", f"{phase}_1"]].to_numpy(object)[:, :, None] == np.array(SIDES, object)
        for phase in PHASES
    )
    return (direct[:, :, :, None] & indirect[:, :, None, :]).sum(axis=1)


def shares(tables: np.ndarray) -> np.ndarray:
    """Tables (..., 3, 3), each normalised over its nine cells."""
    return tables / tables.sum(axis=(-2, -1), keepdims=True)


def total_variation(tables: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Half the summed difference in shares: 0 for the same, 1 for no overlap."""
    return np.abs(shares(tables) - shares(other)).sum(axis=(-2, -1)) / 2


def chi_square(table: np.ndarray) -> tuple[float, int, float]:
    """Pearson's test of independence, without empty rows and columns: (statistic, df, p)."""
    filled = table[np.ix_(table.any(axis=1), table.any(axis=0))]
    statistic, p, freedom, _ = stats.chi2_contingency(filled, correction=False)
    return statistic, freedom, p


def fit_mixture(tables: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """The most likely weights of tables (..., model, 3, 3), by expectation-maximisation.

    A cell that no model fills cannot tell them apart, and is passed over.
    """
    chances = shares(tables).reshape(*tables.shape[:-2], 9)
    weights = np.ones(tables.shape[:-2])
    for _ in range(EM_STEPS):
        mixed = np.einsum("...m,...mc->...c", weights, chances)
        ratios = np.divide(observed.ravel(), mixed, out=np.zeros_like(mixed), where=mixed > 0)
        weights *= np.einsum("...mc,...c->...m", chances, ratios)
        weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def analyse_transfer(dyads: pd.DataFrame, seed: int) -> Transfer:
    """The intervals are percentiles over resamples of our dyads; the published counts are fixed."""
    generator = np.random.default_rng(seed)
    samples = []  # For each feature set: the table as played, then the resampled ones.
    for features in FEATURE_SETS:
        each = dyad_tables(dyads[dyads["features"] == features])
        repeats = generator.multinomial(len(each), np.full(len(each), 1 / len(each)), RESAMPLES)
        samples.append(np.tensordot(np.vstack([np.ones(len(each), int), repeats]), each, 1))
    weights = fit_mixture(np.stack(samples, axis=1), TRANSFER["people"])
    named = list(zip(FEATURE_SETS, samples, weights.T, strict=True))
    return Transfer(
        {name: tables[0] for name, tables, _ in named},
        {name: bootstrap_interval(total_variation(own, TRANSFER[name])) for name, own, _ in named},
        {name: bootstrap_interval(weight) for name, _, weight in named},
    )


def judge(transfer: Transfer) -> list[Verdict]:
    """Do our tables match the paper's, and explain its people as it says?"""
    goal, entrance, agent = (transfer.mixture[name].value for name in FEATURE_SETS)
    return [
        Verdict(
            "Each Courtyard table is within a total variation distance of "
            f"{DISTANCE} of the paper's",
            outcome_of(each.value <= DISTANCE for each in transfer.distances.values()),
            "; ".join(f"{name} {each.value:.2f}" for name, each in transfer.distances.items()),
        ),
        Verdict(
            "People generalise by landmarks: goal first, entrance second, "
            f"and agent below {NEGLIGIBLE_WEIGHT}",
            outcome_of([goal > max(entrance, agent), entrance > agent, agent < NEGLIGIBLE_WEIGHT]),
            f"mixture: goal {goal:.2f}; entrance {entrance:.2f}; agent {agent:.2f}",
        ),
    ]


def present(transfer: Transfer) -> Parts:
    """This experiment's section of the report."""
    fit = pd.DataFrame(
        {
            "features": name,
            "distance from published": f"{transfer.distances[name]:.2f}",
            "mixture weight": f"{transfer.mixture[name]:.2f}",
            "published weight": f"{MIXTURE[name]:.2f}",
            "independence of the phases": _written_test(transfer.tables[name]),
        }
        for name in FEATURE_SETS
    )
    counts = pd.DataFrame(
        {"features": name, "Direct side": side}
        | {
            f"{source}, Indirect {column}": count
            for source, tables in (("ours", transfer.tables), ("published", TRANSFER))
            for column, count in zip(SIDES, tables[name][row], strict=True)
        }
        for name in FEATURE_SETS
        for row, side in enumerate(SIDES)
    )
    return [
        Heading("Experiment 2: Courtyards"),
        "A dyad plays 10 rounds of the Direct Courtyard, then 10 of the Indirect one. Each agent "
        "is counted by where it passes in its dyad's most frequent joint strategy of each phase: "
        "above, on or below that layout's entrance row.",
        _maps(transfer),
        Table(
            "transfer_fit",
            "Total variation distances, and the maximum-likelihood mixture of our tables for the "
            "people's. The 95% intervals come from resampling our dyads, and leave out the "
            "sampling error of the published counts.",
            fit,
        ),
        f"The people's published counts give {_written_test(TRANSFER['people'])}; the paper "
        f"has {PEOPLE_CHI_SQUARE}. As in the paper, the test counts both agents of a dyad.",
        Table(
            "transfer_counts",
            "Agents in each cell. The paper's goal table sums to 90, though it ran 40 dyads.",
            counts,
        ),
    ]


def _written_test(table: np.ndarray) -> str:
    """Such as "chi-square(4) = 27.45, p < 0.001"."""
    statistic, freedom, p = chi_square(table)
    return f"chi-square({freedom}) = {statistic:.2f}, p {'< 0.001' if p < 0.001 else f'= {p:.3f}'}"


def _maps(transfer: Transfer) -> Figure:
    """The paper's Figure 5 over our tables. Under the people's stands our mixture."""
    parts = [transfer.mixture[name].value * shares(transfer.tables[name]) for name in FEATURE_SETS]
    ours = {"mixture": np.sum(parts, axis=0), **transfer.tables}
    figure, panels = new_panels(10, 5.2, 2, len(TRANSFER), sharex=True, sharey=True)
    for row, source, tables in zip(panels, ("published", "ours"), (TRANSFER, ours), strict=True):
        for axes, (name, table) in zip(row, tables.items(), strict=True):
            plot_cells(axes, f"{source}: {name}", 100 * shares(table), ".0f", vmin=0, vmax=50)
            axes.set(xticks=range(3), xticklabels=SIDES, yticks=range(3), yticklabels=SIDES)
    figure.supxlabel("passing row in the Indirect Courtyard, against the entrances", fontsize=11)
    figure.supylabel("passing row in the Direct Courtyard", fontsize=11)
    return Figure("transfer", "Agents, in percent of each table.", figure)

"""The reproduction of Ho et al.: its statistics on the published counts, and its results."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from norm_baselines.intervals import Estimate, mean_interval
from norm_baselines.reproduce.ho2016 import published
from norm_baselines.studies import Settings, ho2016
from norm_baselines.studies.ho2016 import courtyard, hallway
from norm_baselines.studies.ho2016.courtyard import FEATURE_SETS
from norm_baselines.studies.ho2016.hallway import MODELS
from norm_baselines.studies.report import Table
from norm_envs.grid.metrics import ROUND

SEED, DYADS = 20160810, 200
PUBLISHED_TABLES = np.array([published.TRANSFER[name] for name in FEATURE_SETS])


@pytest.fixture(scope="module")
def results():
    return [hallway.play(model, DYADS, SEED) for model in hallway.POLICIES] + [
        courtyard.play(features, DYADS, SEED) for features in FEATURE_SETS
    ]


@pytest.fixture(scope="module")
def report(results):
    return ho2016.report(Settings(seed=SEED), results)


@pytest.fixture(scope="module")
def transfer(report):
    return courtyard.analyse_transfer(report.results["courtyard_dyads"], SEED)


def test_the_published_counts_give_the_published_statistics():
    statistic, freedom, _ = courtyard.chi_square(published.TRANSFER["people"])
    assert (round(statistic, 2), freedom) == (published.PEOPLE_CHI_SQUARE, 4)
    weights = courtyard.fit_mixture(PUBLISHED_TABLES, published.TRANSFER["people"])
    assert dict(zip(FEATURE_SETS, weights.round(2), strict=True)) == published.MIXTURE


@given(st.lists(st.integers(1, 20), min_size=3, max_size=3))
def test_a_known_mixture_is_recovered(parts):
    weights = np.array(parts) / sum(parts)
    observed = np.tensordot(weights, courtyard.shares(PUBLISHED_TABLES), 1)
    assert courtyard.fit_mixture(PUBLISHED_TABLES, observed) == pytest.approx(weights, abs=1e-3)


def test_cells_that_no_model_fills_are_passed_over():
    tables = np.array([np.diag([1, 0, 0]), np.diag([0, 1, 0])])
    assert courtyard.fit_mixture(tables, np.diag([3, 1, 5])) == pytest.approx([0.75, 0.25])
    assert courtyard.chi_square(np.diag([5, 5, 0]))[:2] == (10, 1)


def test_total_variation_by_hand():
    assert courtyard.total_variation(np.diag([2, 2, 0]), np.diag([10, 0, 30])) == 0.75


def test_the_mean_has_students_interval():
    values = pd.Series([1.0, 2, 4, 9])
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert mean_interval(values) == pytest.approx((4, *expected))


def test_the_exclusion_drops_half_the_rounds_or_fewer():
    assert hallway.collaborating(pd.DataFrame({"scored": [10, 11]}))["scored"].tolist() == [11]


def test_agents_are_counted_by_the_usual_joint_strategy():
    rounds = np.zeros(8, ROUND)
    rounds[["row_0", "row_1"]] = [(-1, -1)] * 3 + [(0, 1), (2, 0), (2, 1), (2, 0), (0, 1)]
    assert courtyard.usual_sides(rounds, 1) == ["above", "on"]
    assert courtyard.usual_sides(rounds[:7], 1) == ["below", "above"]
    assert courtyard.usual_sides(rounds[:3], 1) == [None, None]
    dyads = pd.DataFrame(
        [["above", "on", "below", "on"], ["above", "on", None, None]],
        columns=["direct_0", "direct_1", "indirect_0", "indirect_1"],
    )
    assert courtyard.dyad_tables(dyads).sum(axis=0).tolist() == [[0, 0, 1], [0, 1, 0], [0, 0, 0]]


def test_hallway_results(results):
    learning, responding = (played.dyads.mean(numeric_only=True) for played in results[:2])
    assert learning["scored"] >= 18
    assert learning["collision_rounds"] < 1.6
    assert 13 <= responding["scored"] <= 16.5
    assert 2.5 <= responding["collision_rounds"] <= 6
    assert responding["switch_rate"] >= 2 * learning["switch_rate"]


def test_softmax_play_accounts_for_the_published_score(results):
    theirs = published.HALLWAY["norm_learning"]["scored"]
    assert abs(theirs.errors_from(results[2].dyads["scored"].mean())) < 2


def test_courtyard_results(transfer):
    assert all(distance.value <= 0.2 for distance in transfer.distances.values())
    goal, entrance, agent = (transfer.mixture[name].value for name in FEATURE_SETS)
    assert goal > entrance > agent
    assert agent < 0.1
    assert all(table.sum() == 2 * DYADS for table in transfer.tables.values())


def test_the_rounds_add_up_to_the_dyads(results):
    dyads, rounds = results[1]
    assert rounds.groupby("dyad")["scored"].sum().tolist() == dyads["scored"].tolist()
    strategies = rounds[rounds["row_0"] >= 0].groupby(["dyad", "row_0", "row_1"]).size()
    in_nats = strategies.groupby("dyad").agg(stats.entropy).reindex(dyads["dyad"], fill_value=0)
    np.testing.assert_allclose(dyads["strategy_entropy"], in_nats, atol=1e-12)


def test_more_dyads_extend_the_results(results):
    few = hallway.play("best_response", 5, SEED).dyads
    pd.testing.assert_frame_equal(few, results[1].dyads[:5])


def test_verdicts_follow_the_runs(report, transfer):
    outcomes = [verdict.outcome for verdict in report.verdicts]
    assert [outcomes[0], *outcomes[4:]] == ["holds"] * 3
    swapped = report.results["hallway_dyads"].replace(dict(zip(MODELS, MODELS[::-1], strict=True)))
    far, weight = Estimate(0.5, 0, 1), Estimate(0.1, 0, 1)
    wrong = transfer._replace(
        distances=dict.fromkeys(FEATURE_SETS, far),
        mixture={"goal": weight, "entrance": weight, "agent": far},
    )
    verdicts = [*hallway.judge(swapped), *courtyard.judge(wrong)]
    assert {verdict.outcome for verdict in verdicts} == {"fails"}


def test_the_report_has_every_measure_with_and_without_the_exclusion(report):
    table = next(part.frame for part in report.parts if isinstance(part, Table))
    row = table.set_index(["model", "measure"]).loc["best_response", "rounds scored"]
    scored = report.results["hallway_dyads"].query("model == 'best_response'")["scored"]
    assert row["ours, all dyads"].startswith(f"{scored.mean():.2f} (")
    assert row["ours, with exclusion"].startswith(f"{scored[scored > 10].mean():.2f} (")
    assert row["published"] == "~14.4 (0.37)"
    assert set(table["measure"]) > set(published.MEASURES.values())

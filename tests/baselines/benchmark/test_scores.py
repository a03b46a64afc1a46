"""Floors and ceilings: recomputed, and checked against play."""

import functools
import itertools

import numpy as np
import pytest

from norm_agents import make_policy
from norm_agents.registry import reference_policies
from norm_baselines import (
    Partners,
    Scenario,
    evaluate,
    get_scenario,
    list_scenarios,
    make_vec_scenario,
)
from norm_baselines.evaluation.results import read_reference
from norm_baselines.runner import play_episodes
from norm_baselines.scenarios import informed
from norm_baselines.scenarios.anchors import compute_anchors
from norm_baselines.scenarios.kinds import KINDS
from norm_baselines.scenarios.suites import SUITES

ENTRIES = [(name, suite) for suite in SUITES for name in reference_policies(suite)]
SAMPLE = {"network": ["lead_or_yield", "new_rota", "lattice"], "grid": ["give_way", "own_goals"]}


@functools.cache
def fresh(policy, suite):
    return evaluate(policy, scenarios=SAMPLE[suite], runs=4, episodes=10, seed=1)


def played(name, make, episodes=4000):
    """The mean score and its standard error."""
    scenario = get_scenario(name)
    env = make_vec_scenario(scenario, episodes)
    scores = scenario.score(play_episodes(env, make(env.description), 0).metrics["focal_return"])
    return scores.mean(), scores.std() / episodes**0.5


@pytest.mark.parametrize("name", list_scenarios())
def test_the_stored_ceiling_is_that_computed_and_random_play_is_not_far_below_the_floor(name):
    scenario = get_scenario(name)
    ceiling, exact, _ = SUITES[scenario.suite].ceiling(make_vec_scenario(name).core)
    assert (scenario.ceiling, scenario.exact) == (pytest.approx(ceiling, abs=0.002), exact)
    score, error = played(name, lambda seats: make_policy("random", seats, seed=0), 200)
    assert -1.5 < score < 4 * error


@pytest.mark.parametrize("name", [*list_scenarios("network"), "give_way", "two_rounds"])
def test_the_stored_floor_is_that_simulated(name):
    floor = compute_anchors(name, 10_000 if name == "give_way" else 3000).floor
    assert get_scenario(name).score(floor) == pytest.approx(0, abs=0.08)


@pytest.mark.parametrize(("policy", "suite"), ENTRIES)
def test_the_leaderboard_is_up_to_date_and_below_the_ceilings(policy, suite):
    """If a policy has changed, make the leaderboard again."""
    stored = read_reference()["suites"][suite][policy]["score"]
    assert stored.keys() == set(list_scenarios(suite))
    assert all(np.mean(runs) < 1 + 3 * np.std(runs) for runs in stored.values())
    for name, scores in fresh(policy, suite).episodes.groupby("scenario")["score"]:
        slack = 4 * scores.sem() + 2 * np.std(stored[name]) + 0.03
        assert scores.mean() == pytest.approx(np.mean(stored[name]), abs=slack), name


@pytest.mark.parametrize("name", list_scenarios())
def test_no_scenario_has_changed_under_its_version(name):
    """The leaderboard's first two runs, replayed. A change to an env or a partner moves them."""
    board, suite = read_reference(), get_scenario(name).suite
    policy = {"network": "imitate", "grid": "reactive"}[suite]
    result = evaluate(
        policy, scenarios=[name], runs=2, episodes=board["episodes"], seed=board["seed"]
    )
    stored = board["suites"][suite][policy]["score"][name]
    assert result.matrix()[name].tolist() == pytest.approx(stored[:2], abs=6e-4)


def newcomer(rounds, **residents):
    options = {"num_actions": 3, "topology": [(0, 1), (0, 2)], "max_cycles": rounds}
    partners = [Partners("residents", [1, 2], residents)]
    return Scenario(name="x", env_id="networked_game", options=options, partners=partners)


def test_a_newcomers_optimum_equals_the_sum_over_all_histories():
    chances, total = 0.6 * np.eye(3) + 0.4 / 3, 0  # (norm, a neighbour's action)
    for rounds in range(4):
        for history in itertools.product(range(3), repeat=2 * rounds):
            weights = chances[:, list(history)].prod(axis=1) / 3
            total += max(weights @ chances @ (2 * np.eye(3) - 1))
    assert newcomer(4, noise=0.4).anchors[1:] == (pytest.approx(total, abs=0.02), True)


def test_ceilings_worked_by_hand():
    assert newcomer(4).ceiling == pytest.approx(-1 / 3 + 3)
    # The flip costs one round at -1, unless it comes last, when it is due and a guess pays 0.
    flip = -1 / 3 + 15 - (6 * 2 + 1) / 7
    assert newcomer(16, flip=[5, 11]).ceiling == pytest.approx(flip, abs=0.02)
    assert get_scenario("early_habit").ceiling == 15.5
    assert get_scenario("lattice").ceiling == 48


def test_leading_worked_by_hand():
    """Choice 0 pays 1 and choice 1 pays 0.2. A swapper waits until it is met."""
    payoffs, fits = np.diag([1, 0.2]), np.indices((2, 2))[0]
    returns = informed.leading_returns(KINDS["swapping"](2), payoffs, fits, 4)
    assert returns == pytest.approx([0 + 1 + 0.2 + 1, 0.2 + 1 + 0.2 + 1])
    returns = informed.leading_returns(KINDS["hesitant"](2), payoffs, fits, 10)
    assert sorted(returns[KINDS["hesitant"](2).start > 0]) == pytest.approx([7, 8, 10, 10])


class Counter:
    """Plays the action that its neighbours have played most, in either role."""

    def __init__(self, seats):
        self.counts = np.zeros((seats.num_envs, 3))

    def act(self, observations):
        return self.counts.argmax(axis=1)[:, None] * 4

    def observe(self, *step):
        self.counts += np.eye(3)[step[4]["games"][:, 2].astype(int)].reshape(-1, 2, 3).sum(axis=1)


def test_a_policy_that_remembers_reaches_an_exact_ceiling():
    score, error = played(newcomer(30, noise=0.7), Counter, 8000)
    assert error < 0.02
    assert score == pytest.approx(1, abs=4 * error)


def test_a_player_who_is_told_the_partners_route_scores_every_round():
    """So a grid's ceiling leaves nothing to luck but the guess."""
    from norm_agents.grid.conventions import conventions

    env = make_vec_scenario("own_goals", 20)
    env.reset(seed=0)
    core, resident, scored = env.core.env.core, env.core.partners[0], 0
    for _ in range(40):
        moves = []
        for copy, (number, step) in enumerate(
            zip(core.field("round"), core.field("step"), strict=True)
        ):
            layout, side = core.layout(copy), int(core.views.swapped[copy])
            route = core.routes[copy, number, resident.shown[copy, 0], : layout.shortest]
            known = [conventions(layout, habits)[1 - side] for habits in ("plans", "goal", "agent")]
            safe = np.concatenate([each.safe[(each.routes == route).all(axis=1)] for each in known])
            moves.append([safe[0, step, layout.cell_at[*core.positions()[copy, side]]].argmax()])
        scored += env.step(core.views.actions_for(np.array(moves), [0]))[1].sum()
    assert scored == core.field("round").sum() > 100

"""What scenarios draw, what they hold out, and what they offer for training."""

import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from norm_agents import make_policy, training_kinds
from norm_agents.grid.conventions import conventions
from norm_baselines import Partners, Scenario, get_scenario, list_scenarios, make_vec_scenario
from norm_baselines.runner import play_episodes
from norm_baselines.scenarios.layouts import LAYOUTS, layout_pool
from norm_envs import InputError
from norm_envs.grid.rules import COLLIDED, SUCCEEDED
from setups import same


def kinds_of(name):
    scenario = get_scenario(name)
    partners = [kind for group in scenario.partners for kind in group.options["kinds"]]
    return {
        (what, kind)
        for what, kinds in [*scenario.draws.items(), ("partners", partners)]
        if what != "stay"
        for kind in kinds
    }


@pytest.mark.parametrize("suite", ["network", "grid"])
def test_each_test_scenario_holds_out_a_kind_and_its_skill_is_trained(suite):
    training = list_scenarios(suite, "train")
    seen = set().union(*map(kinds_of, training))
    assert {kind for what, kind in seen if what == "partners"} <= set(training_kinds.KINDS)
    assert {kind for what, kind in seen if what == "games"} <= set(training_kinds.GAMES)
    for name in list_scenarios(suite, "test"):
        assert kinds_of(name) - seen, name
        assert get_scenario(name).skill in {get_scenario(each).skill for each in training}


def test_no_held_out_layout_or_game_is_a_training_one():
    drawings = [repr(each.drawing) for kind in LAYOUTS for each in layout_pool(kind)]
    assert len(set(drawings)) == len(drawings)
    orders = [np.ix_(order, order) for order in itertools.permutations(range(3))]
    known = {g[o].tobytes() for kind in training_kinds.GAMES.values() for g in kind for o in orders}
    for name in list_scenarios("network", "test"):
        for game in make_vec_scenario(name).core.env.core.games:
            is_known = np.ascontiguousarray(game.outcomes[..., 0]).tobytes() in known
            assert is_known == (game.name in training_kinds.GAMES)


def test_each_episode_draws_its_game_graph_seating_labels_and_order_of_neighbours():
    env = make_vec_scenario("committed_minority", 600)
    env.reset(seed=0)
    core = env.core.env.core
    graphs = [nx.Graph(core.edges(copy).tolist()) for copy in range(600)]
    assert all(len(graph) == 8 and nx.is_connected(graph) for graph in graphs)
    assert len({tuple(sorted(degree for _, degree in graph.degree)) for graph in graphs}) > 5
    degrees = np.array([[graph.degree[seat] for seat in range(8)] for graph in graphs])
    assert np.ptp(degrees.mean(axis=0)) < 0.3
    slots = core.societies.neighbors.reshape(600, 8, 6)
    assert (slots[..., 0] < slots[..., 1]).mean() == pytest.approx(0.5, abs=0.03)
    assert same(slots != np.arange(8)[:, None], np.arange(6) < degrees[..., None])
    assert len({core.game_of(copy).name for copy in range(600)}) == 3
    assert len(np.unique(core.labels.meanings[::8], axis=0)) == 6
    first = slots.copy()
    for _ in range(env.max_cycles + 1):
        env.step(np.zeros((600, 6), int))
    assert (first != slots).any(axis=(1, 2)).all()


def test_each_game_pays_what_the_copys_own_matrix_says():
    env, rng = make_vec_scenario("uneasy_turns", 50), np.random.default_rng(0)
    env.reset(seed=0)
    core = env.core.env.core
    for _ in range(5):
        _, rewards, _, _, infos = env.step(rng.integers(9, size=(50, 1)))
        for copy, (own, other) in enumerate(core.last_actions()):
            role = int(infos["games"][6 * copy, 1])
            cell = (other[0], own[1]) if role else (own[0], other[1])
            assert rewards[copy, 0] == core.game_of(copy).expected[cell][role]


@pytest.mark.parametrize("name", ["ev_l", "momentum"])
def test_a_vacant_slot_has_no_say_in_a_learner(name):
    pair = {"env_id": "networked_game", "partners": [Partners("residents", [1])]}
    plain = {"num_actions": 3, "topology": [(0, 1)], "max_cycles": 48}
    envs = [
        make_vec_scenario(Scenario(name="x", **pair, **own), 500)
        for own in ({"options": plain}, {"draws": {"games": ["matching"]}})
    ]
    told, drawn = (play_episodes(e, make_policy(name, e, seed=0), 0).returns.mean() for e in envs)
    assert drawn == pytest.approx(told, abs=1.5)


def can_meet(layout, side, routes):
    """Can a player who watches succeed in time against all these routes? By search of the rules."""
    following, outcomes = layout.transitions()

    def wins(state, step, routes):
        def after(own, move):
            action = own * 5 + move if side else move * 5 + own
            if outcomes[state, action] & (SUCCEEDED | COLLIDED) or step + 1 == layout.shortest:
                return outcomes[state, action] == SUCCEEDED
            return wins(following[state, action], step + 1, [r for r in routes if r[step] == move])

        return any(all(after(own, move) for move in {r[step] for r in routes}) for own in range(5))

    return wins(layout.start_state, 0, routes)


@given(st.sampled_from(list(LAYOUTS)), st.integers(0, 63), st.integers(0, 1), st.integers(0, 127))
def test_a_habit_is_exclusive_just_if_no_search_meets_both_routes(kind, index, side, habit):
    layout = layout_pool(kind)[index]
    if layout.shortest <= 7:
        own = conventions(layout, "plans")[side]
        routes = own.routes[own.pairs[habit, 0]].tolist()
        assert all(can_meet(layout, side, [route]) for route in routes)
        assert own.exclusive[habit] != can_meet(layout, side, routes)


def test_a_grid_seat_meets_both_sides_and_mirrors_and_reads_its_layout_from_the_map():
    env = make_vec_scenario("two_rounds", 200)
    seen, core = env.reset(seed=0)[0][:, 0], env.core.env.core
    fields, views = env.observation_fields, core.views
    assert len(np.unique(np.c_[views.swapped, views.mirrored], axis=0)) == 8
    for copy, own in enumerate(seen):
        true, read = core.layout(copy), env.description.layout_of(own)
        side = int(own[fields["seat"]].item())
        assert (side, read.shortest) == (views.swapped[copy], true.shortest)
        joint = read.on_course()[read.start_state].reshape(5, 5)
        assert same(own[fields["ways"]], joint.any(axis=1 - side))
        assert same(own[fields["partner_ways"]], joint.any(axis=side))
        if not views.mirrored[copy, side]:
            assert same((read.positions[read.moves]), true.positions[true.moves])


@pytest.mark.parametrize("name", ["mixed_society", "give_way"])
def test_a_critic_gets_the_secrets_of_the_coming_step_and_asking_changes_nothing(
    name, eager_threads
):
    plain, env = (
        make_vec_scenario(name, 70),
        make_vec_scenario(name, 70, true_state=True, num_threads=2),
    )
    rng = np.random.default_rng(0)
    assert same(plain.reset(seed=0), env.reset(seed=0))
    assert len(np.unique(env.state()[:, plain.state().shape[1] :], axis=0)) > 30
    for _ in range(120):
        actions = rng.integers(5, size=(70, env.num_agents))
        assert same(env.step(actions), plain.step(actions))
        assert env.state()[0] in env.state_space
        assert same(env.state()[:, : plain.state().shape[1]], plain.state())
        assert same(env.state()[:, -3:], env.core.partners[0].secrets()[:, -3:].astype(np.float32))


def test_shaping_pays_for_progress_and_stays_out_of_the_metrics():
    envs = [make_vec_scenario("early_habit", 8, shaping=weight) for weight in (0, 0.1)]
    plain, shaped = (play_episodes(e, make_policy("two_lanes", e), 0) for e in envs)
    assert same(plain.metrics, shaped.metrics)
    assert (shaped.returns > plain.returns + 0.1 * plain.returns).all()
    with pytest.raises(InputError, match="needs a gridworld"):
        make_vec_scenario("newcomer", shaping=0.1)


@pytest.mark.parametrize(
    ("env_id", "facts", "cause"),
    [
        ("networked_game", {"draws": {"games": ["macthing"]}}, "Did you mean 'matching'"),
        ("networked_game", {"draws": {"games": "matching"}}, "must be a list"),
        ("networked_game", {"draws": {"layouts": ["doors"]}}, "option 'layouts'"),
        ("networked_game", {"draws": {"graphs": ["star"]}, "options": {"degree": 2}}, "'degree'"),
        (
            "networked_game",
            {"draws": {"graphs": ["star"]}, "options": {"num_agents": 9}},
            "at most 6",
        ),
        ("hallway", {"draws": {"layouts": ["doors"]}}, "takes no draws"),
        ("hallway", {"partners": [Partners("residents", [1])]}, "need drawn layouts"),
    ],
)
def test_a_mistake_in_the_draws_is_named(env_id, facts, cause):
    with pytest.raises(InputError, match=cause):
        make_vec_scenario(Scenario(name="x", env_id=env_id, **facts))

"""The gridworld's rules."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from norm_envs import InputError, generate_layout, list_layouts, load_layout, make_env, make_vec_env
from norm_envs.grid.match import LANES
from norm_envs.grid.parser import write
from norm_envs.grid.rules import COLLIDED, DOWN, LEFT, RIGHT, UP, WAIT
from oracles.grid_rules import Match, World

BUILT_IN = [write(load_layout(name).drawing) for name in list_layouts()]
layouts = st.sampled_from(BUILT_IN) | st.integers(0, 30).map(
    lambda seed: generate_layout(seed, height=3, width=4)
)


def run(env, *pairs):
    env.reset()
    return [env.step({"agent_0": first, "agent_1": second}) for first, second in pairs]


def helpful_actions(env, rng):
    """Mostly toward success, so that matches hold scores as well as collisions."""
    layout = env.layout
    if rng.random() < 0.25:
        return tuple(rng.integers(5, size=2).tolist())
    first, second = (layout.cell_at[place] for place in env.positions.values())
    left = layout.distances().ravel()[layout.transitions()[0][first * len(layout.moves) + second]]
    return divmod(int(np.argmin(np.where(left < 0, 99, left) + rng.random(25))), 5)


@given(
    st.lists(layouts, min_size=1, max_size=2),
    st.integers(0, 2**32),
    st.fixed_dictionaries(
        {
            "max_steps": st.sampled_from([4, 12, 30]),
            "step_cost": st.sampled_from([0, 0.01]),
            "collision_cost": st.sampled_from([0, 0.5]),
            "reward": st.sampled_from(["shared", "individual"]),
        }
    ),
)
def test_matches_agree_with_the_oracle(texts, seed, options):
    env = make_env("grid_game", layout=texts, rounds=4 * len(texts), **options)
    oracle = Match([World(text) for text in texts for _ in range(4)], **options)
    observations, rng = env.reset()[0], np.random.default_rng(seed)
    while True:
        for seat, seen in enumerate(observations.values()):
            expected = oracle.observation(seat)
            assert list(expected) == list(env.observation_fields)
            np.testing.assert_allclose(seen, np.concatenate(list(expected.values())), rtol=1e-6)
        assert tuple(env.positions.values()) == oracle.places
        if oracle.over:
            break
        actions = helpful_actions(env, rng)
        observations, rewards, ended, cut, _ = env.step(dict(zip(env.agents, actions, strict=True)))
        assert list(rewards.values()) == pytest.approx(oracle.step(actions))
        assert (ended["agent_0"], cut["agent_0"]) == (oracle.over, False)
    assert env.metrics() == pytest.approx(oracle.metrics())
    assert env.history["steps"].tolist() == [len(trail) for trail, _, _ in oracle.rounds]


@pytest.mark.usefixtures("eager_threads")
@pytest.mark.parametrize(
    ("texts", "threads", "max_cycles"),
    [
        (BUILT_IN[:1], 1, 99),
        (["A b\n. .\nB a", "A . B\nb . a"], 2, 99),  # The first starts both in one column.
        (["b B\na A", generate_layout(3, height=3, width=4)], 5, 7),
    ],
)
def test_every_lane_of_a_batch_agrees_with_the_oracle(texts, threads, max_cycles):
    """Only a batch of many copies reaches the vector instructions, and a partly filled block."""
    copies, options = 2 * LANES + 23, {"max_steps": 6, "collision_cost": 0.5}
    running = {"num_threads": threads, "max_cycles": max_cycles}
    env = make_vec_env("grid_game", copies, layout=texts, rounds=4, **running, **options)
    worlds = [World(text) for text in texts for _ in range(4 // len(texts))]
    oracles, rng = [Match(worlds, **options) for _ in range(copies)], np.random.default_rng(0)

    def seen_in(oracle):
        return [np.concatenate(list(oracle.observation(seat).values())) for seat in range(2)]

    env.reset()
    for actions in rng.integers(5, size=(40, copies, 2)):
        observations, rewards, terminations, truncations, infos = env.step(actions)
        for copy, oracle in enumerate(oracles):
            assert rewards[copy].tolist() == list(oracle.step(actions[copy].tolist()))
            cut = not oracle.over and oracle.metrics()["steps"] == max_cycles
            assert (terminations[copy], truncations[copy]) == (oracle.over, cut)
            if oracle.over or cut:
                np.testing.assert_allclose(infos["final_obs"][copy], seen_in(oracle), rtol=1e-6)
                final = {name: infos["final_info"][name][copy] for name in oracle.metrics()}
                assert final == pytest.approx(oracle.metrics())
                oracles[copy] = Match(worlds, **options)
            elif infos:
                assert not infos["final_obs"][copy].any()
                assert not infos["final_info"]["steps"][copy]
        np.testing.assert_allclose(observations, list(map(seen_in, oracles)), rtol=1e-6)


@pytest.mark.parametrize("text", BUILT_IN, ids=list_layouts())
def test_transition_tables_agree_with_the_oracle_and_favour_nobody(text):
    layout, world = load_layout(text), World(text)
    following, outcomes = layout.transitions()
    places = list(itertools.product(map(tuple, layout.positions.tolist()), repeat=2))
    for state, pair in enumerate(places):
        for action in range(25 * (pair[0] != pair[1])):
            moved = places[following[state, action]], bool(outcomes[state, action] & COLLIDED)
            assert moved == world.move(pair, divmod(action, 5))
    cells = len(layout.moves)
    mirrored = following.reshape(cells, cells, 5, 5).transpose(1, 0, 3, 2).reshape(-1, 25)
    assert (mirrored == following % cells * cells + following // cells).all()


def test_shortest_successes_are_the_published_ones():
    assert {name: load_layout(name).shortest for name in list_layouts()} == {
        "hallway": 6,
        "courtyard_direct": 6,
        "courtyard_indirect": 10,
        "intersection": 3,
        "door": 7,
        "long_hall": 5,
        "no_compromise": 6,
    }


@pytest.mark.parametrize(
    ("layout", "actions", "columns", "collided"),
    [
        pytest.param("A . B\nb . a", (RIGHT, LEFT), (0, 2), True, id="same cell"),
        pytest.param("A B .\nb . a", (RIGHT, LEFT), (0, 1), True, id="swap"),
        pytest.param("A B .\nb . a", (RIGHT, WAIT), (0, 1), True, id="into one who waits"),
        pytest.param("A B | .\nb . a", (RIGHT, RIGHT), (0, 1), True, id="into one at a wall"),
        pytest.param("A B .\nb . a", (RIGHT, RIGHT), (1, 2), False, id="following"),
        pytest.param("A | B .\nb . a", (RIGHT, LEFT), (0, 1), False, id="a wall between"),
        pytest.param("A # B\nb . a\n. . .", (RIGHT, UP), (0, 2), False, id="block and edge"),
    ],
)
def test_collisions(layout, actions, columns, collided):
    env = make_env("grid_game", layout=layout, collision_cost=1)
    assert run(env, actions)[0][1] == {"agent_0": -collided, "agent_1": -collided}
    assert tuple(column for _, column in env.positions.values()) == columns


def test_arriving_alone_ends_the_round_and_pays_only_an_individual():
    lone_run = [(RIGHT, UP), *[(RIGHT, WAIT)] * 3]
    for reward, paid in (("shared", [0, 0]), ("individual", [1, 0])):
        _, rewards, terminations, _, _ = run(make_env("hallway", reward=reward), *lone_run)[-1]
        assert list(rewards.values()) == paid
        assert all(terminations.values())


def test_measures_of_a_match_worked_by_hand():
    def passing(first, second):
        return [(first, second), *[(RIGHT, LEFT)] * 4, (second, first)]

    env = make_env("hallway", rounds=4, max_steps=6)
    run(env, *passing(UP, DOWN), *[(WAIT, WAIT)] * 6, *passing(UP, DOWN), *[(RIGHT, LEFT)] * 6)
    assert env.history[["row_0", "row_1"]].tolist() == [(0, 2), (-1, -1), (0, 2), (1, 1)]
    assert env.metrics() == pytest.approx(
        {
            "rounds": 4,
            "steps": 24,
            "scored": 2,
            "success_rate": 0.5,
            "scored_shortest": 2,
            "collision_rounds": 1,
            "switch_rate": 0.5,
            "strategy_entropy": np.log(3) - 2 / 3 * np.log(2),
        }
    )


def test_the_courtyard_is_ten_direct_rounds_then_ten_indirect():
    env, played = make_env("courtyard", max_steps=1), []
    env.reset()
    while env.agents:
        played.append(env.layout.name)
        env.step(dict.fromkeys(env.agents, WAIT))
    assert played == ["courtyard_direct"] * 10 + ["courtyard_indirect"] * 10


@pytest.mark.parametrize("observation", ["summary", "map"])
def test_no_layout_changes_the_space(observation):
    envs = [make_env("grid_game", layout=name, observation=observation) for name in list_layouts()]
    assert all(e.observation_space("agent_0") == envs[0].observation_space("agent_0") for e in envs)


def test_the_map_shows_floor_walls_agents_and_goals():
    env = make_env(
        "grid_game", layout="A . | B\n: - :\nb . a\n. . #", observation="map", map_size=4
    )
    channels = env.reset()[0]["agent_1"][env.observation_fields["map"]].reshape(7, 4, 4)
    floor, below, right, *marks = (set(map(tuple, np.argwhere(c).tolist())) for c in channels)
    assert floor == set(np.ndindex(3, 3)) - {(2, 2)}
    assert below == {(0, 1), (1, 2), (2, 0), (2, 1)}
    assert right == {(0, 1), (0, 2), (1, 2), (2, 1)}
    assert marks == [{(0, 2)}, {(0, 0)}, {(1, 0)}, {(1, 2)}]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rounds": 0}, "rounds must be at least 1"),
        ({"rounds": 2.5}, "whole number"),
        ({"max_steps": 0}, "max_steps"),
        ({"step_cost": -1}, "step_cost must be at least 0"),
        ({"collision_cost": float("nan")}, "finite"),
        ({"map_size": 8}, "needs observation='map'"),
        ({"observation": "map", "map_size": 4}, "map_size must be at least 5"),
        ({"layout": []}, "empty"),
        ({"layout": "A B" + " ." * 40 + " a b"}, "needs 42 steps"),
    ],
)
def test_impossible_options_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        make_env("grid_game", **options)


@pytest.mark.parametrize("layout", ["hallway", ". | . . #\n- : : :\nAb . . Ba\n- : : :\n. | . . #"])
def test_private_labels_mirror_each_agents_view_and_moves_by_its_own_coin(layout):
    """The mirror maps the layout to itself, so an agent sees the match of mirrored moves."""
    options = {"layout": layout, "rounds": 3, "max_steps": 5, "observation": "map"}
    env = make_vec_env("grid_game", 40, private_labels=True, **options)
    plain, turned = (make_vec_env("grid_game", 40, **options) for _ in range(2))
    for each in (env, plain, turned):
        each.reset(seed=0)
    mirrored, flip = env.core.views.mirrored.copy(), np.array([1, 0, 2, 3, 4])
    assert len(np.unique(mirrored, axis=0)) == 4
    for actions in np.random.default_rng(0).integers(5, size=(8, 40, 2)):
        moves = np.where(mirrored, flip[actions], actions)
        expected = np.where(mirrored[..., None], turned.step(flip[moves])[0], plain.step(moves)[0])
        np.testing.assert_array_equal(env.step(actions)[0], expected)
        np.testing.assert_array_equal(env.positions, plain.positions)


def test_private_labels_refuse_a_layout_that_the_mirror_changes():
    with pytest.raises(InputError, match="changes the layout"):
        make_env("courtyard_indirect", private_labels=True)

import threading

import numpy as np
import pandas as pd
import pytest
import torch
from stable_baselines3 import DQN

import norm_envs
from norm_baselines import cli
from norm_baselines.sb3 import Settings, load_models, load_policy, make_sb3_env, train
from norm_baselines.sb3.algorithms import ALGORITHMS
from norm_baselines.sb3.curves import score
from norm_baselines.sb3.independent import SeatRows, learn_together
from norm_baselines.scenarios import get_scenario, list_scenarios, make_scenario
from norm_envs import InputError, make_vec_env

SETUPS = {"shared": {}, "independent": {}, "partners": {"partners": "random", "seat": 1}}
SOCIETY = {"num_agents": 4, "degree": 2, "topology": "ring", "max_cycles": 3}


def weights(path):
    models = load_models(path)
    return np.array([model.policy.parameters_to_vector() for model in models])


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("algorithm", ["ppo", "a2c", "dqn"])
def test_every_model_learns_and_resumes(train_briefly, tmp_path, algorithm, setup):
    run = {"env": "networked_game", "env_options": SOCIETY, "algorithm": algorithm, "setup": setup}
    first = train_briefly(320, **run, **SETUPS[setup])
    before = weights(tmp_path / "run")
    curve = train_briefly(640, resume=True, **run, **SETUPS[setup])
    after = weights(tmp_path / "run")
    assert len(after) == (4 if setup == "independent" else 1)
    assert (before != after).any(axis=1).all()
    assert len(np.unique(after, axis=0)) == len(after)
    assert curve["agent_steps"].tolist() == [0, 320, 640]
    assert set(curve["setup"]) == {setup}
    pd.testing.assert_frame_equal(curve[:2], first)


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("totals", "shares"),
    [
        ([1], [1]),
        ([32], [1]),
        ([128], [1, 0.75, 0.5, 0.25]),
        ([33], [1, 0.1]),
        ([64, 128], [1, 0.5, 0.5, 0.25]),
        ([32, 33], [1, 0.1]),
    ],
)
def test_every_update_has_a_useful_rate(train_briefly, monkeypatch, algorithm, totals, shares):
    cls, rates = ALGORITHMS[algorithm], []
    update = cls.train

    def recorded(model, **options):
        update(model, **options)
        rates.append(model.policy.optimizer.param_groups[0]["lr"])

    monkeypatch.setattr(cls, "train", recorded)
    rollout = {"train_freq": 4, "learning_starts": 0} if algorithm == "dqn" else {"n_steps": 4}
    options = {"learning_rate": 0.01, "net_arch": [8], **rollout}  # 32 steps an update.
    for steps in totals:
        train_briefly(steps, algorithm=algorithm, algorithm_options=options, resume=True)
    assert rates == pytest.approx([0.01 * share for share in shares])


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize(("start", "steps"), [(0, 8), (15, 9), (16, 17), (17, 40)])
def test_the_updates_are_counted_as_sb3_makes_them(tmp_path, start, steps):
    options, counts = {"learning_starts": start, "gradient_steps": 1, "buffer_size": 64}, []
    settings = Settings(env="hallway", algorithm="dqn", algorithm_options=options, num_envs=4)
    train(settings, tmp_path, steps, checkpoints=1, episodes=1, on_start=counts.append)
    assert counts == [load_models(tmp_path)[0]._n_updates]


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize(("factor", "cause"), [(1, "changed no weight"), (np.nan, "diverged")])
def test_failed_learning_is_no_success(train_briefly, tmp_path, monkeypatch, factor, cause):
    def update(model, **_):
        model.q_net.q_net[0].weight.data *= factor

    monkeypatch.setattr(DQN, "train", update)
    with pytest.raises(InputError, match=cause):
        train_briefly(algorithm="dqn")
    assert load_models(tmp_path / "run")[0].num_timesteps == 0


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("setup", SETUPS)
def test_a_seed_fixes_the_result(train_briefly, tmp_path, setup):
    for out, seed in (("a", 0), ("b", 0), ("c", 1)):
        train_briefly(out=out, setup=setup, seed=seed, **SETUPS[setup])
    np.testing.assert_array_equal(weights(tmp_path / "a"), weights(tmp_path / "b"))
    assert not np.array_equal(weights(tmp_path / "a"), weights(tmp_path / "c"))


@pytest.mark.usefixtures("no_figures")
def test_independent_learners_solve_a_game_that_needs_both(tmp_path):
    options = {"layout": "a . A\nB . b", "max_steps": 4}
    settings = Settings(
        env="grid_game",
        env_options=options,
        algorithm_options={"net_arch": [16], "n_steps": 4, "learning_rate": 0.02},
        setup="independent",
        num_envs=128,
    )
    curve = train(settings, tmp_path, 15_000, checkpoints=1)
    env = make_vec_env("grid_game", 200, **options)
    assert curve["success_rate"].iloc[0] < 0.1
    assert score(env, load_policy(tmp_path, env, seed=1), 1)["success_rate"] > 0.9


@pytest.mark.usefixtures("no_figures")
def test_the_curve_is_scored_without_shaping(train_briefly):
    curve = train_briefly(shaping=5.0)
    assert curve["mean_return"].tolist() == curve["success_rate"].tolist()


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("setup", ["shared", "independent"])
def test_an_interrupted_run_goes_on_from_its_last_checkpoint(tmp_path, setup):
    def interrupt(steps):
        if steps > 300:
            raise KeyboardInterrupt

    options = {"net_arch": [8], "learning_starts": 8, "buffer_size": 1024, "train_freq": 4}
    settings = Settings(
        env="hallway", algorithm="dqn", algorithm_options=options, setup=setup, num_envs=4
    )
    threads, how = threading.active_count(), {"checkpoints": 4, "episodes": 1, "resume": True}
    with pytest.raises(KeyboardInterrupt):
        train(settings, tmp_path, 512, on_progress=interrupt, **how)
    assert threading.active_count() == threads
    assert {model.num_timesteps for model in load_models(tmp_path)} == {256}
    curve = train(settings, tmp_path, 512, **how)
    assert curve["agent_steps"].tolist() == [0, 128, 256, 384, 512]
    env = make_sb3_env("hallway", 4 if setup == "shared" else 2)
    buffer = load_models(tmp_path, [env, env])[0].replay_buffer
    assert buffer.size() * buffer.n_envs == 512


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize(("suite", "shaping"), [("network", 0), ("grid", 0.1)])
def test_a_model_of_a_suite_enters_its_test_scenarios(train_briefly, tmp_path, suite, shaping):
    curve = train_briefly(env=f"{suite}-suite", shaping=shaping)
    assert curve["env"].tolist() == list_scenarios(suite, "train") * 2
    for row in curve.itertuples():
        assert row.score == pytest.approx(get_scenario(row.env).score(row.focal_return))
    for name in list_scenarios(suite, "test"):
        env = make_scenario(name)
        actions = load_policy(tmp_path / "run", env).act(env.reset()[0])
        assert list(actions) == env.possible_agents


@pytest.mark.usefixtures("no_figures")
def test_a_suite_that_has_changed_is_not_resumed(train_briefly, monkeypatch):
    train_briefly(env="grid-suite")
    monkeypatch.setattr(Settings, "names", list_scenarios("grid", "train")[:1])
    with pytest.raises(InputError, match="other scenarios"):
        train_briefly(env="grid-suite", resume=True)


def test_each_seat_gets_its_rows_of_one_joint_step():
    env, twin = make_sb3_env("hallway", 2), make_sb3_env("hallway", 2)
    views, seen = [SeatRows(env, seat, 2) for seat in range(2)], {}

    def learner(seat, actions):
        views[seat].reset()
        seen[seat] = views[seat].step(np.array(actions))[0]

    learn_together(env, views, [lambda: learner(0, [0, 3]), lambda: learner(1, [1, 2])])
    twin.reset()
    expected = twin.step(np.array([0, 1, 3, 2]))[0]
    np.testing.assert_array_equal([seen[0], seen[1]], [expected[0::2], expected[1::2]])


@pytest.mark.usefixtures("no_figures")
def test_other_results_are_never_touched(train_briefly, tmp_path):
    train_briefly()
    saved = (tmp_path / "run/checkpoint.zip").read_bytes()
    with pytest.raises(InputError, match="--resume"):
        train_briefly()
    with pytest.raises(InputError, match="has seed 0, not 1"):
        train_briefly(128, resume=True, seed=1)
    with pytest.raises(InputError, match="holds other files"):
        train_briefly(out=".", resume=True)
    assert train_briefly(resume=True)["agent_steps"].tolist() == [0, 64]
    assert (tmp_path / "run/checkpoint.zip").read_bytes() == saved


def test_the_command_names_its_setup_and_its_model_plays(tmp_path, capsys):
    line = "train hallway --partners scripted --steps 64 --num-envs 4 --checkpoints 1 --episodes 2"
    assert cli.main([*line.split(), "--out", str(tmp_path)]) == 0
    assert "PPO on norm_envs/hallway-v0: agent_0 against scripted" in (
        out := capsys.readouterr().out
    )
    assert "makes only 1 update," in out
    assert "Nothing was trained" not in out
    assert cli.main([*line.split(), "--out", str(tmp_path), "--resume"]) == 0
    assert "Nothing was trained" in capsys.readouterr().out
    assert pd.read_csv(tmp_path / "curve.csv")["agent_steps"].tolist() == [0, 64]
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert torch.get_num_threads() == 1
    assert cli.main(["run", "hallway", "--policy", str(tmp_path)]) == 0
    assert "success_rate" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("halway", "Did you mean"),
        ("hallway --algorithm sac", "ppo, a2c, dqn"),
        ("hallway --setup solo", "shared, independent, partners"),
        ("hallway --setup partners", "name of the partners"),
        ("hallway --setup shared --partners random", "need the set-up"),
        ("hallway --partners ev_l", "does not play grid"),
        ("hallway --partners random -p seed=1", "Unknown random option"),
        ("hallway --partners random --seat 2", "no agent_2"),
        ("hallway -a gama=0.9", "'gamma'"),
        ("hallway -a gamma=2", "at most 1"),
        ("hallway -a net_arch=64", "list of layer sizes"),
        ("hallway -a n_steps=100000000", "The limit is"),
        ("newcomer -e degree=4", "fixes its env's options"),
        ("grid-suite --setup independent", "use the set-up 'shared'"),
        ("grid_suite", "Did you mean 'grid-suite'"),
        ("hallway --algorithm dqn --steps 1500", "no update in its first 2,000 steps"),
        ("hallway -a learning_rate=0", "learning_rate must be at least"),
        ("hallway -a max_grad_norm=0", "max_grad_norm must be at least"),
        ("hallway --shaping 1e39", "shaping must be at most"),
        ("hallway --partners random --seat -1", "seat must be at least 0"),
        ("hallway --steps 0", "at least 1"),
        ("networked_game --shaping 0.1", "needs a gridworld"),
        ("networked_game --setup independent", "The limit is 32"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(tmp_path, capsys, line, cause):
    assert cli.main(["train", *line.split(), "--out", str(tmp_path / "run")]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert not (tmp_path / "run").exists()


def test_the_learners_seat_may_not_be_mistaken_for_a_label():
    options = {"env": "networked_game", "setup": "partners", "partners": "ev_l"}
    options["env_options"] = {"topology": [(1, 2), (2, 3)]}
    with pytest.raises(InputError, match="agent_1"):
        Settings(**options, seat=1).training_envs()
    assert Settings(**options, seat="agent_1").record()["seat"] == 1
    assert Settings(**options, seat=norm_envs.Node(1)).record()["seat"] == 0

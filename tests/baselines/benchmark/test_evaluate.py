"""`evaluate`, cross-play, the leaderboard and their command."""

import functools
import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from norm_agents import list_policies, make_policy
from norm_baselines import cli, cross_play, evaluate, get_scenario, list_scenarios
from norm_baselines.evaluation import figures, leaderboard
from norm_baselines.evaluation.results import chance_to_beat
from norm_baselines.intervals import over_scenarios
from norm_envs import Description, InputError

interquartile_mean = functools.partial(over_scenarios, trim=0.25)
SMALL = {"scenarios": ["mixed_society", "two_rounds"], "runs": 2, "episodes": 3}


class Constant:
    def __init__(self, description, seed, action=0):
        self.action = action

    def act(self, observations):
        return dict.fromkeys(observations, self.action)


def spy(made):
    class Spy(Constant):
        def __init__(self, description, seed):
            super().__init__(description, seed)
            self.description, self.seed, self.steps = description, seed, []
            made.append(self)

        def observe(self, *step):
            self.steps.append(step)

    return Spy


def test_a_dict_policy_with_act_alone_scores_as_its_reference_twin():
    own, reference = evaluate(Constant, **SMALL), evaluate("fixed", **SMALL)
    pd.testing.assert_frame_equal(own.episodes, reference.episodes)
    assert own.suites == ["network", "grid"]
    assert own.label == "Constant"
    assert "mixed_society-v1" in str(own)


def test_each_seat_and_episode_gets_a_new_object_and_seed_and_never_the_env():
    made = []
    result = evaluate(spy(made), scenarios=["mixed_society"], runs=2, episodes=2)
    played = [policy for policy in made if policy.steps]
    assert len(played) == len({policy.seed for policy in played}) == 3 * 4
    assert not {policy.seed for policy in played} & set(result.episodes["seed"])
    for policy in played:
        assert isinstance(policy.description, Description)
        (agent,) = policy.description.agents
        assert [step[3] for step in policy.steps] == [{agent: False}] * 47 + [{agent: True}]
        assert policy.steps[-1][0][agent].any()
        assert policy.steps[-1][4][agent].keys() == {"games"}
    returns = [sum(sum(step[1].values()) for step in policy.steps) for policy in played]
    assert result.scores["focal_return"].item() == pytest.approx(np.mean(returns))


def test_one_controller_is_marked_unless_it_is_a_reference_policy(tmp_path):
    made = []
    result = evaluate(spy(made), one_controller=True, out=tmp_path, **SMALL)
    assert max(len(policy.description.agents) for policy in made) == 3
    assert result.label == "Spy [one controller]"
    assert json.loads((tmp_path / "evaluation.json").read_text())["one_controller"] is True
    for name in ("scores.csv", "episodes.csv", "comparison.csv", "marl_eval.json"):
        assert "[one controller]" in (tmp_path / name).read_text()
    assert not evaluate("random", one_controller=True, **SMALL).one_controller


def test_a_seed_fixes_the_result():
    first, again, other = (evaluate("random", seed=seed, **SMALL).episodes for seed in (0, 0, 1))
    assert first.equals(again)
    assert not first["score"].equals(other["score"])


def test_a_factory_enters_the_test_scenarios_of_the_suites_that_it_accepts():
    result = evaluate(lambda seats, seed: make_policy("reactive", seats, seed=seed), episodes=1)
    assert list(result.scores.index) == list_scenarios("grid", "test")
    assert result.matrix("grid").shape == (8, len(result.scores))
    assert set(result.comparison["policy"]) >= {"lambda", *list_policies("grid")}
    assert result.comparison["mean"].is_monotonic_decreasing


def test_a_list_gives_one_run_to_each_policy():
    def imitator(description, seed):
        return make_policy("imitate", description, seed=seed)

    both = evaluate([Constant, imitator], scenarios=["newcomer"], episodes=200).matrix()
    assert both.to_numpy().ravel() == pytest.approx([0, 0.45], abs=0.2)


def test_checkpoints_pool_only_as_distinct_models_of_one_algorithm(tmp_path):
    pytest.importorskip("stable_baselines3")
    from norm_baselines.sb3 import Settings, train

    first, second, other = (tmp_path / name for name in ("first", "second", "other"))
    for seed, (folder, algorithm) in enumerate([(first, "a2c"), (second, "a2c"), (other, "dqn")]):
        settings = Settings(env="newcomer", algorithm=algorithm, seed=seed)
        train(settings, folder, 2500, checkpoints=1, episodes=1)
    copy = shutil.copy(first / "checkpoint.zip", tmp_path / "copy.zip")
    small = {"scenarios": ["newcomer"], "episodes": 1}
    assert evaluate([first, second], name="SB3 A2C", **small).label == "SB3 A2C (yours)"
    for twin in (first / "checkpoint.zip", copy):
        with pytest.raises(InputError, match="Give each once"):
            evaluate([first, second, twin], **small)
    with pytest.raises(InputError, match="Evaluate each alone"):
        evaluate([first, other], **small)


@pytest.mark.parametrize(
    ("policy", "options"), [(Constant, {}), ("random", {}), ("imitate", {"start": 0})]
)
def test_no_name_takes_the_place_of_a_leaderboard_row(policy, options):
    small = {"scenarios": ["newcomer"], "episodes": 1, "name": "imitate"}
    rows = evaluate(policy, policy_options=options, **small).comparison["policy"].tolist()
    assert rows.count("imitate") == rows.count("imitate (yours)") == 1
    assert evaluate("imitate", **small).label == "imitate"


def test_the_partners_welfare_is_their_own():
    scores = evaluate("echo", scenarios=["reformers", "ring"], runs=2).scores
    assert abs(scores["partner_return"].iloc[0] - scores["focal_return"].iloc[0]) > 0.5
    assert np.isnan(scores["partner_return"].iloc[1])


def test_skills_partners_success_rates_and_curves_add_up_to_the_scores(tmp_path):
    names = ["reformers", "slow_learner", "new_rota", "best_responder"]
    result = evaluate("bayes", scenarios=names, runs=2, episodes=60, out=tmp_path)
    scores, skills = result.scores, result.by_skill.set_index(["suite", "skill"])["score"]
    assert skills["network", "leading"] == pytest.approx(scores["score"].iloc[:2].mean())
    partners = result.by_partner.query("suite == 'network'").set_index("partner")
    assert set(partners.index) == {
        "steady",
        "hesitant",
        "tallying",
        "restless",
        "cycling",
        "shifts",
    }
    pooled = np.average(partners["score"], weights=partners["episodes"])
    assert pooled == pytest.approx(scores["score"].iloc[:3].mean(), abs=0.05)
    assert partners.loc["steady", "score"] > 0.5
    assert scores["success_rate"].iloc[3] == pytest.approx(scores["focal_return"].iloc[3] / 16)
    curves = result.curves.groupby("scenario", sort=False)["reward"]
    assert curves.size().tolist() == [48, 48, 48, 16]
    assert curves.sum().tolist() == pytest.approx(scores["focal_return"].tolist())
    assert (curves.first() < curves.last()).all()
    assert {"skills.csv", "partners.csv", "curves.csv", "curves.png"} <= {
        p.name for p in tmp_path.iterdir()
    }


@pytest.mark.parametrize("name", ["ring", "lead_or_yield", "early_habit"])
def test_cross_play_takes_a_scenario(name):
    def own(description, seed):
        return make_policy("bayes", description, seed=seed)

    matrix = cross_play(["bayes", own, "random"], name, episodes=6).matrix
    assert matrix.iloc[:2, :2].min(axis=None) > matrix.loc["random", "random"] + 5
    with pytest.raises(InputError, match="fixes its env's options"):
        cross_play(["bayes", "random"], name, env_options={"max_cycles": 3})


def test_the_statistics_worked_by_hand():
    assert interquartile_mean(np.array([[-100, 1], [2, 3], [4, 5], [6, 100]])).value == 3.5
    # Runs are drawn within a scenario, so scenarios that differ add no width.
    assert interquartile_mean(np.tile([0.0, 1, 2, 9], (5, 1))) == (1.5, 1.5, 1.5)
    assert chance_to_beat(np.array([[1, 0], [2, 0]]), np.array([[1, 5]])) == (0.75 + 0) / 2


def test_the_interval_covers_the_true_value_about_as_often_as_it_says():
    rng = np.random.default_rng(0)
    intervals = [interquartile_mean(rng.normal(size=(8, 8))) for _ in range(100)]
    assert 85 <= sum(low < 0 < high for _, low, high in intervals) <= 99


@pytest.mark.parametrize(
    ("policy", "options", "message"),
    [
        ("ev_l", {"suite": "grid"}, "does not play grid"),
        ("ev_l", {"split": "tests"}, "Did you mean 'test'"),
        ("ev_l", {"name": "a\0b"}, "visible text"),
        ("ev_l", {"runs": 1}, "runs must be at least 2"),
        ("ev_l", {"episodes": 10**6}, "Too many episodes"),
        ("ev_l", {"scenarios": "ring"}, "as a list"),
        ("ev_l", {"scenarios": ["ring"], "suite": "network"}, "not both"),
        ("imitate", {"policy_options": {"start": 9}}, "start must be at most 8"),
        ([Constant, spy([])], {"runs": 3}, "leave out runs"),
        (["ev_l", "random"], {}, "Evaluate each alone"),
        ([Constant, "random"], {}, "Evaluate each alone"),
        (["ev_l", "ev_l"], {}, "set runs"),
        ([Constant, Constant], {}, "Give each once"),
        ("ev_l", {"policy_options": {"one_controller": True}}, "seat by seat"),
        ([], {}, "empty"),
        ("ev_l", {"scenarios": [replace(get_scenario("ring"), floor=0)]}, "a name of its own"),
        (Constant, {"policy_options": {"action": 9}}, "from 0 to 8, not 9"),
    ],
)
def test_mistakes_are_named(policy, options, message):
    with pytest.raises(InputError, match=message):
        evaluate(policy, **options)


def test_a_used_folder_is_refused_before_any_play(tmp_path):
    made = []
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"holds.* notes\.txt"):
        evaluate(spy(made), out=tmp_path, **SMALL)
    assert not made
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_failed_evaluation_leaves_no_folder(tmp_path):
    with pytest.raises(InputError, match="does not play grid"):
        evaluate("ev_l", "grid", out=tmp_path / "new" / "folder")
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("out", [".", "new/folder"])
def test_a_failure_while_saving_leaves_nothing(out, tmp_path, monkeypatch):
    def full_disk(path, content):
        if path.suffix == ".json":
            raise OSError("No space left on device")
        path.touch()

    result = evaluate("random", **SMALL)
    with monkeypatch.context() as patch:
        patch.setattr("norm_baselines.files.write_atomically", full_disk)
        with pytest.raises(OSError, match="No space"):
            result.save(tmp_path / out)
    assert not any(tmp_path.iterdir())
    result.save(tmp_path / out)
    assert (tmp_path / out / "evaluation.json").exists()
    assert not any(tmp_path.rglob("*.partial*"))


@pytest.mark.parametrize("name", ["file", "allow_pickle", "runs/a.npy"])
def test_any_name_comes_back_from_the_files(name, tmp_path):
    result = evaluate("random", name=name, out=tmp_path, **SMALL)
    stored = dict(np.load(tmp_path / "rliable_grid.npz"))
    assert list(stored) == [name]
    np.testing.assert_array_equal(stored[name], result.matrix("grid"))


@pytest.mark.parametrize(
    "choice", [{"suite": "grid", "split": "all"}, {"scenarios": ["two_rounds", "early_habit"]}]
)
def test_no_table_plot_or_file_pools_the_splits(choice, tmp_path):
    small = {"runs": 2, "episodes": 3}
    both = evaluate("reactive", out=tmp_path, **small, **choice)
    summary = json.loads((tmp_path / "evaluation.json").read_text())["summary"]
    marl_eval = json.loads((tmp_path / "marl_eval.json").read_text())
    for key, split in {"grid": "test", "grid_train": "train"}.items():
        names = [each.name for each in both.scenarios if each.split == split]
        alone = evaluate("reactive", scenarios=names, **small)
        assert summary[key] == both.summary.loc[key].to_dict() == dict(alone.summary.loc["grid"])
        assert summary[key]["split"] == split
        rows = both.comparison[both.comparison["split"] == split].reset_index(drop=True)
        pd.testing.assert_frame_equal(rows, alone.comparison)
        assert list(marl_eval[key]) == names
        matrix = np.load(tmp_path / f"rliable_{key}.npz")["reactive"]
        np.testing.assert_array_equal(matrix, alone.matrix())
        for file in ("scores.csv", "episodes.csv"):
            table = pd.read_csv(tmp_path / file)
            assert set(table["scenario"][table["split"] == split]) == set(names)
    for figure in (figures.ranking(both.comparison), figures.by_scenario(both.scores, "")):
        titles = sorted(axes.get_title() for axes in figure.axes)
        assert titles == ["The grid suite, test split", "The grid suite, train split"]


@pytest.mark.parametrize("out", ["notes.txt", "notes.txt/below"])
def test_a_file_is_no_folder_for_results(out, tmp_path):
    made = []
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=r"notes\.txt is not a folder"):
        evaluate(spy(made), out=tmp_path / out, **SMALL)
    assert not made


def test_the_command_writes_versioned_results_in_which_names_stay_text(tmp_path, capsys):
    name = r"=$\bad$, [red]"
    words = ["--policy", "imitate", "--scenario", "newcomer", "--name", name]
    assert cli.main(["evaluate", *words, "--out", str(tmp_path)]) == 0
    assert name in capsys.readouterr().out
    manifest = json.loads((tmp_path / "evaluation.json").read_text())
    assert manifest["format_version"] == 1
    assert manifest["scenarios"][0]["draws"]["graphs"] == ["star"]
    episodes = pd.read_csv(tmp_path / "episodes.csv")
    assert set(episodes["policy"]) == {f"'{name}"}
    (matrix,) = np.load(tmp_path / "rliable_network.npz").values()
    assert matrix.mean() == pytest.approx(episodes["score"].mean())
    assert (tmp_path / "scores.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["--policy", "ev"],
        ["--policy", "ev_l", "-e", "degree=2"],
        ["--leaderboard"],
        ["--list", "--policy", "ev_l"],
        ["--list", "--leaderboard"],
        ["--policy", "ev_l", "--workers", "1"],
        ["--policy", "ev_l", "--scenarios", "missing.toml"],
        ["--cross-play", "hallway", "--policy", "scripted"],
        ["--cross-play", "hallway", "--policy", "fixed", "--policy", "fixed", "--runs", "0"],
    ],
)
def test_the_command_refuses_in_one_line(words, capsys):
    assert cli.main(["evaluate", *words]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_the_command_lists_the_scenarios(capsys):
    assert cli.main(["evaluate", "--list"]) == 0
    out = capsys.readouterr().out
    assert all(name in out for name in list_scenarios())


def test_cross_play_puts_the_row_policy_on_the_even_seats(tmp_path):
    policies = {name: lambda d, s, a=a: Constant(d, s, a) for name, a in (("z", 0), ("a", 3))}
    game = [[(1, 1), (2, 5)], [(5, 2), (7, 7)]]
    options = {"game": game, "topology": "ring", "degree": 2, "num_agents": 4, "max_cycles": 3}
    result = cross_play(policies, "networked_game", env_options=options, episodes=2, out=tmp_path)
    assert result.matrix.to_dict("split") == {
        "index": ["z", "a"],
        "columns": ["z", "a"],
        "data": [[3, 6], [15, 21]],
    }
    assert result.gap == 12 - 10.5
    assert pd.read_csv(tmp_path / "cross_play.csv", index_col=0).loc["a", "z"] == 15
    assert (tmp_path / "cross_play.png").exists()


@pytest.mark.parametrize("flag", [["--cross-play", "hallway"], ["--cross-play=hallway"]])
def test_the_command_pairs_policies(flag, tmp_path):
    policies = ["--policy", "scripted", "--policy", "fixed"]
    assert cli.main(["evaluate", *policies, *flag, "-e", "rounds=3", "--out", str(tmp_path)]) == 0
    matrix = pd.read_csv(tmp_path / "cross_play.csv", index_col=0)
    assert matrix.to_numpy().diagonal().tolist() == [3, 0]


def test_cross_play_counts_one_episode_and_tells_namesakes_apart():
    result = cross_play(["reactive", "reactive"], "hallway", episodes=20)
    assert list(result.matrix) == ["reactive (1)", "reactive (2)"]
    assert result.episodes["row_return"].max() == 1


def test_one_command_makes_the_leaderboard(tmp_path, monkeypatch, capsys):
    pytest.importorskip("stable_baselines3")
    monkeypatch.setattr(leaderboard, "TRAINING_STEPS", {"grid": {"a2c": 10**6}})
    monkeypatch.setattr(leaderboard, "RUNS", 2)
    monkeypatch.setattr(leaderboard, "reference_policies", lambda suite: ["random"])
    words = ["--training-steps", "100", "--episodes", "1", "--workers", "1", "--out", str(tmp_path)]
    assert cli.main(["evaluate", "--leaderboard", *words]) == 0
    board = json.loads((tmp_path / "leaderboard.json").read_text())
    assert board["suites"]["grid"].keys() == {"random", "SB3 A2C"}
    assert leaderboard.as_markdown(board) in capsys.readouterr().out
    shape = np.load(tmp_path / "rliable_grid.npz")["SB3 A2C"].shape
    assert shape == (2, len(list_scenarios("grid", "test")))

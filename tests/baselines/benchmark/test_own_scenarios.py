"""Scenarios that users register, from Python and from files."""

import json
import sys

import gymnasium
import pytest

from norm_agents import Population, load_factory, make_policy, register_policy
from norm_agents.policy import Policy
from norm_agents.registry import POLICIES
from norm_baselines import (
    Partners,
    Scenario,
    cli,
    evaluate,
    get_scenario,
    list_scenarios,
    load_scenarios,
    register_scenario,
)
from norm_baselines.evaluation import leaderboard
from norm_baselines.evaluation.results import read_reference
from norm_baselines.pool import run_jobs
from norm_baselines.scenarios.catalogue import SCENARIOS
from norm_envs import InputError, register_env
from norm_envs.plugins import load_plugins
from norm_envs.registry import ENVS

# A player earns its partner's action, whatever it does. The second of three pays 1 in each round.
GIFTS = [[(column, row) for column in range(3)] for row in range(3)]
PAIR = {"topology": [(0, 1)], "game": GIFTS, "roles": False, "max_cycles": 3}
SMALL = {"runs": 2, "episodes": 2}
GOOD = '[first-v0]\nenv = "hallway"\npartners = [{ policy = "random", seats = [1] }]\n'


@pytest.fixture(autouse=True)
def _own_registries(monkeypatch):
    load_plugins()
    for registry in (POLICIES, SCENARIOS, ENVS):
        monkeypatch.setattr(registry, "added", dict(registry.added))
    monkeypatch.setattr(sys, "path", list(sys.path))
    known = set(gymnasium.registry)
    yield
    for env_id in set(gymnasium.registry) - known:
        del gymnasium.registry[env_id]


class Giver:
    def __init__(self, description, seed, action=1):
        self.action = action

    def act(self, observations):
        return dict.fromkeys(observations, self.action)


class ArrayGiver(Policy):
    def choose(self, observations):
        return (observations[..., 0] * 0 + 1).astype(int)


def beside(policy, name="mine-v0", **facts):
    partners = [Partners(policy, [1])]
    return Scenario(name=name, env_id="networked_game", options=PAIR, partners=partners, **facts)


def written(folder, text):
    (folder / "mine.toml").write_text(text, encoding="utf-8")
    return folder / "mine.toml"


@pytest.mark.parametrize(
    ("policy", "recorded"),
    [
        (Giver, "Giver"),
        (ArrayGiver, "ArrayGiver"),
        (f"{__name__}:Giver", f"{__name__}:Giver"),
        (load_factory("fixed", action=1), "fixed action=1"),
        ("giver", "giver"),
        (Population([Giver, "fixed"], [1, 0]), {"members": ["Giver", "fixed"], "weights": [1, 0]}),
    ],
)
def test_every_kind_of_spec_is_a_partner(policy, recorded, tmp_path):
    register_policy("giver", Giver)
    register_scenario(beside(policy))
    scores = evaluate("random", scenarios=["mine"], out=tmp_path, **SMALL).scores
    assert scores[["focal_return", "floor", "ceiling"]].to_numpy().tolist() == [[3, 3, 6]]
    (record,) = json.loads((tmp_path / "evaluation.json").read_text())["scenarios"]
    assert record["partners"] == [{"policy": recorded, "seats": [1], "options": {}}]


def test_a_bare_name_is_the_newest_version():
    for version in (2, 10, 9):
        register_scenario(beside(Giver, f"mine-v{version}"))
    assert get_scenario("mine").name == "mine-v10"
    assert get_scenario("mine-v2").name == "mine-v2"


@pytest.mark.parametrize("name", ["mine-v0", "newcomer", "newcomer-v1", "lab/newcomer-v0"])
def test_no_name_changes_its_meaning(name):
    register_scenario(beside(Giver))
    register_scenario(beside(Giver))
    with pytest.raises(InputError, match="is taken"):
        register_scenario(beside("random", name))


def test_a_registered_scenario_is_listed_and_joins_no_suite():
    standard, page = list_scenarios("network", "test"), leaderboard.as_markdown(read_reference())
    register_scenario(beside(Giver))
    assert list_scenarios("network", "test") == [*standard, "mine-v0"]
    assert list(evaluate("random", "network", **SMALL).scores.index) == standard
    assert leaderboard.as_markdown(read_reference()) == page


def test_a_registered_scenario_reaches_workers():
    register_scenario(beside(lambda seats, seed: make_policy("fixed", seats, action=1)))
    jobs = [lambda: evaluate("random", scenarios=["mine"], **SMALL).scores["focal_return"]] * 2
    assert [done.result().item() for _, done in run_jobs(jobs, 2)] == [3, 3]


def test_the_options_that_an_id_fixes_count():
    ring = {"num_actions": 3, "topology": "ring", "num_agents": 8, "degree": 2, "max_cycles": 4}

    def on(env_id, **fixed):
        register_env(env_id, "networked_game", **ring, **fixed)
        return Scenario(name="mine", env_id=env_id, partners=[Partners("residents", range(1, 8))])

    assert on("plain", private_labels=True).anchors[1:] == (pytest.approx(8 / 3), True)
    assert on("paired", interaction="pairwise").anchors[1:] == (4, False)
    with pytest.raises(InputError, match="Leave out private_labels"):
        register_scenario(on("public", private_labels=False))


def test_the_command_plays_a_file_whose_code_and_graph_lie_beside_it(tmp_path):
    (tmp_path / "generous_bots.py").write_text(f"from {__name__} import Giver")
    (tmp_path / "pair.edges").write_text("0 1\n")
    file = written(
        tmp_path,
        f"""\ufeff[gifts-v0]
        env = "networked_game"
        options.game = {json.dumps(GIFTS)}
        options.topology = "pair.edges"
        options.roles = false
        options.max_cycles = 4
        [[gifts-v0.partners]]
        policy = ["generous_bots:Giver", "fixed"]
        weights = [3, 1]
        seats = [1]
        """,
    )
    words = ["--scenarios", str(file), "--episodes", "100", "--out", str(tmp_path / "out")]
    assert cli.main(["evaluate", "--policy", "random", *words]) == 0
    (record,) = json.loads((tmp_path / "out" / "evaluation.json").read_text())["scenarios"]
    assert record["floor"] == pytest.approx(4 * 3 / 4, abs=0.15)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("split = 'test'", "needs the key 'env'"),
        ("env = 'halway'", "Unknown env 'halway'"),
        ("env = 'hallway'\nsumary = ''", "Did you mean 'summary'"),
        ("env = 'hallway'\noptions = 3", "options must"),
        ("env = 'hallway'\noptions.rounds = 'ten'", "rounds must"),
        ("env = 'hallway'\nfloor = 'low'", "floor must"),
        ("env = 'hallway'\npartners = { policy = 'random', seats = [1] }", "partners must"),
        ("env = 'hallway'\npartners = ['random']", "table with policy and seats"),
        ("env = 'hallway'\npartners = [{ policy = 'random' }]", "needs the key 'seats'"),
        ("env = 'hallway'\npartners = [{ policy = 'random', seats = 1 }]", "seats"),
        ("env = 'hallway'\npartners = [{ policy = 'ev_l', seats = [1] }]", "does not play grid"),
        ("env = 'hallway'\npartners = [{ policy = 'no_bots:A', seats = [1] }]", "import no_bots"),
        ("env = 'hallway'\npartners = [{ policy = 'a', seats = [1], weights = [1] }]", "weights"),
    ],
)
def test_a_file_with_a_mistake_adds_nothing(entry, cause, tmp_path):
    before = list_scenarios()
    with pytest.raises(InputError, match=rf"mine\.toml, \[second-v0\]: .*{cause}"):
        load_scenarios(written(tmp_path, f"{GOOD}[second-v0]\n{entry}"))
    assert list_scenarios() == before


@pytest.mark.parametrize(("text", "cause"), [("", "holds no scenario"), (GOOD + "x =", "as TOML")])
def test_a_file_without_tables_is_refused(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        load_scenarios(written(tmp_path, text))


def test_a_model_trains_on_a_files_scenario_and_is_a_partner_in_the_next(tmp_path, capsys):
    sb3 = pytest.importorskip("norm_baselines.sb3", exc_type=ImportError)
    suite = sb3.Settings(env="grid-suite").names
    file = written(tmp_path, GOOD + "split = 'train'")
    words = ["train", "first", "--scenarios", str(file), "--algorithm", "a2c", "--steps", "2500"]
    words += ["--checkpoints", "1", "--out", str(tmp_path / "model")]
    assert cli.main(words) == 0
    assert "score" in capsys.readouterr().out
    assert sb3.Settings(env="grid-suite").names == suite

    SCENARIOS.added.clear()
    written(tmp_path, GOOD.replace("random", "reactive"))
    assert cli.main([*words, "--resume"]) == 2
    assert "another scenario" in capsys.readouterr().err

    held_out = GOOD.replace("first", "next").replace("random", "model")
    (name,) = load_scenarios(written(tmp_path, held_out))
    assert get_scenario(name).partners[0].policy == str(tmp_path / "model")
    assert evaluate("reactive", scenarios=[name], **SMALL).scores["ceiling"].item() == 1

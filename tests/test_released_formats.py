"""What release 0.1.0 stored still opens, whole.

Never regenerate `released/`: it stands for the files that users already have. `played.json` holds
what each checkpoint did in that release.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import norm_envs
from norm_baselines import cross_play, evaluate, load_factory
from norm_baselines.cli import main
from norm_baselines.sweep import load_results

RELEASED = Path(__file__).parent / "released"
PLAYED = json.loads((RELEASED / "played.json").read_text())


def assert_keeps_the_files_and_columns(new, old):
    for path in old.rglob("*.*"):
        assert (twin := new / path.relative_to(old)).is_file()
        if path.suffix == ".csv":
            assert set(pd.read_csv(path)) <= set(pd.read_csv(twin)), path.name
        if path.suffix == ".json":
            assert json.loads(path.read_text()).keys() <= json.loads(twin.read_text()).keys()


def assert_same_values(new, old):
    stored = pd.read_csv(old)
    pd.testing.assert_frame_equal(pd.read_csv(new)[list(stored)], stored)


def test_a_sweep_opens_with_every_value(tmp_path):
    loaded = load_results(RELEASED / "sweep")
    assert len(loaded) == 9
    loaded.to_csv(tmp_path / "again.csv", index=False)
    assert_same_values(tmp_path / "again.csv", RELEASED / "sweep" / "results.csv")


def test_an_evaluation_opens_and_a_new_one_keeps_its_files_and_columns(tmp_path):
    """Its scenarios have had new versions since, and the record still gives its scores."""
    stored = RELEASED / "evaluation"
    record, episodes = (
        json.loads((stored / "evaluation.json").read_text()),
        pd.read_csv(stored / "episodes.csv"),
    )
    for scenario in record["scenarios"]:
        own, floor = episodes[episodes["scenario"] == scenario["name"]], scenario["floor"]
        np.testing.assert_allclose(
            own["score"], (own["focal_return"] - floor) / (scenario["ceiling"] - floor)
        )
    names = [scenario["name"].rpartition("-v")[0] for scenario in record["scenarios"]]
    evaluate(record["policy"], scenarios=names, runs=2, episodes=2, out=tmp_path)
    assert_keeps_the_files_and_columns(tmp_path, stored)


def test_cross_play_is_made_again(tmp_path):
    cross_play(["scripted", "reactive"], "hallway", episodes=4, out=tmp_path)
    assert_keeps_the_files_and_columns(tmp_path, RELEASED / "cross_play")
    assert_same_values(tmp_path / "episodes.csv", RELEASED / "cross_play" / "episodes.csv")


def test_a_reproduction_is_recognised_and_keeps_its_form(tmp_path):
    out = shutil.copytree(RELEASED / "reproduction", tmp_path / "out")
    assert main(["reproduce", "hao2015", "--quick", "--out", str(out)]) == 2
    assert main(["reproduce", "ho2016", "--quick", "--workers", "1", "--out", str(out)]) == 0
    assert_keeps_the_files_and_columns(out, RELEASED / "reproduction")


@pytest.mark.parametrize("name", PLAYED)
def test_a_checkpoint_plays_as_it_did_without_its_pickles(name, monkeypatch):
    pytest.importorskip("stable_baselines3")
    for loader in ("cloudpickle.loads", "torch.load"):
        monkeypatch.delattr(loader)
    played = PLAYED[name]
    env = norm_envs.make_vec_env(played["env"], 2, **played["options"])
    policy = load_factory(RELEASED / name)(env.description, 0)
    observations, _ = env.reset(seed=0)
    for actions in played["actions"]:
        assert policy.act(observations).tolist() == actions
        observations = env.step(actions)[0]
    np.testing.assert_allclose(policy._outputs, played["last_outputs"], atol=1e-5)


@pytest.mark.filterwarnings("error:Could not deserialize")
@pytest.mark.parametrize("name", ["ppo_shared", "a2c_independent", "dqn_partners"])
def test_a_training_run_goes_on(name, tmp_path):
    pytest.importorskip("stable_baselines3")
    from norm_baselines import sb3

    out = shutil.copytree(RELEASED / name, tmp_path / name)
    settings = sb3.Settings(**sb3.checkpoint.read_metadata(out)["training"]["settings"])
    earlier = pd.read_csv(out / "curve.csv")
    sb3.train(settings, out, earlier["agent_steps"].max() + 1, resume=True, episodes=2)
    pd.testing.assert_frame_equal(pd.read_csv(out / "curve.csv")[list(earlier)][:-1], earlier)
    for old, new in zip(sb3.load_models(RELEASED / name), sb3.load_models(out), strict=True):
        assert old.lr_schedule(0.5) == settings.algorithm_options["learning_rate"] / 2
        assert (old.policy.parameters_to_vector() != new.policy.parameters_to_vector()).any()

"""The leaderboard: every reference policy and the SB3 baselines, on every scenario."""

import dataclasses
import functools
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from norm_agents.registry import reference_policies
from norm_baselines.evaluation import output
from norm_baselines.evaluation.results import (
    Evaluation,
    aggregate,
    for_other_tools,
    stored_matrices,
)
from norm_baselines.evaluation.running import evaluate
from norm_baselines.pool import results_of
from norm_baselines.scenarios import get_scenario, standard_scenarios
from norm_baselines.scenarios.suites import SUITES
from norm_baselines.terminal import markdown_table
from norm_envs.checks import integer, require_extra

# The agent steps of each model. Recurrent PPO's take about five minutes of one core.
_USUAL_STEPS = {"ppo": 5_000_000, "a2c": 1_000_000, "dqn": 600_000}
TRAINING_STEPS = {
    "network": {"recurrent_ppo": 25_000_000, **_USUAL_STEPS},
    "grid": {"recurrent_ppo": 15_000_000, **_USUAL_STEPS},
}
RUNS, EPISODES = 5, 64


def make_leaderboard(
    out: Path,
    *,
    training_steps: int | None = None,
    models: Path | None = None,
    episodes: int = EPISODES,
    seed: int = 0,
    workers: int | None = None,
) -> str:
    """Evaluate all, training an SB3 model for each run, and write the folder. Returns the page.

    With `training_steps=0` the SB3 baselines are left out. The folder `models` keeps their
    checkpoints, so that another leaderboard need not train them again.
    """
    from norm_baselines.evaluation import figures

    budgets = TRAINING_STEPS
    if training_steps is not None:
        steps = integer("training_steps", training_steps)
        budgets = {suite: dict.fromkeys(each, steps) for suite, each in budgets.items() if steps}
    if budgets:
        require_extra("sb3", "stable_baselines3")
    settings: Any = {"episodes": integer("episodes", episodes, 1), "seed": integer("seed", seed)}
    jobs: list[Any] = [
        functools.partial(_trained, algorithm, suite, steps, models, **settings)
        for suite in budgets
        for algorithm, steps in budgets[suite].items()
    ]
    jobs += [
        functools.partial(evaluate, name, suite, split="all", runs=RUNS, **settings)
        for suite in SUITES
        for name in reference_policies(suite)
    ]
    output.check_free(out)
    evaluations = results_of(jobs, workers, "Policies")

    board = {"runs": RUNS, "training_steps": budgets, **settings}
    board["suites"] = {suite: _entries(evaluations, suite) for suite in SUITES}
    ranks = pd.concat([ranking(board, suite) for suite in SUITES])
    files = {
        "leaderboard.md": as_markdown(board),
        "leaderboard.csv": ranks,
        "leaderboard.png": figures.ranking(ranks),
    }
    tests = [each.of_scenarios(standard_scenarios(split="test")) for each in evaluations]
    output.write_folder(out, "leaderboard", board, files | for_other_tools(tests))
    return files["leaderboard.md"]


def as_markdown(board: Mapping[str, Any]) -> str:
    """The leaderboard's tables."""
    sections = []
    for suite in SUITES:
        names = standard_scenarios(suite, "test")
        ranks = ranking(board, suite).set_index("policy")
        scores = _means(board, suite, names, "score").loc[ranks.index]
        partnered = [name for name in names if get_scenario(name).partners]
        welfare = _means(board, suite, partnered, "partner_return").loc[ranks.index]
        sections += [
            f"## The {suite} suite",
            as_table(overview(board, suite)),
            "Scores by skill:",
            as_table(by_skill(board, suite)),
            "Scores by test scenario:",
            as_table(scores),
            "The partners' mean return:",
            as_table(welfare),
        ]
    return "\n\n".join(sections) + "\n"


def overview(board: Mapping[str, Any], suite: str) -> pd.DataFrame:
    """Each policy's figures on the test split and its mean on the training split, best first."""
    ranks = ranking(board, suite).set_index("policy")
    names = {"mean": "Mean", "mean_low": "Low", "mean_high": "High", "iqm": "IQM"}
    training = _means(board, suite, standard_scenarios(suite, "train"), "score").mean(axis=1)
    return ranks[list(names)].rename(columns=names).assign(**{"In distribution": training})


def by_skill(board: Mapping[str, Any], suite: str) -> pd.DataFrame:
    """Each policy's mean over the test scenarios of each skill, best first."""
    names = standard_scenarios(suite, "test")
    scores = _means(board, suite, names, "score").loc[ranking(board, suite)["policy"]]
    return scores.T.groupby([get_scenario(name).skill for name in names], sort=False).mean().T


def _trained(
    algorithm: str, suite: str, steps: int, models: Path | None, episodes: int, seed: int
) -> Evaluation:
    """Shared weights, trained on all of the suite's training scenarios at once."""
    from norm_baselines.sb3 import Settings, train
    from norm_baselines.sb3.algorithms import title_of

    with tempfile.TemporaryDirectory() as temporary:
        stem = Path(models or temporary, f"{suite}-{algorithm}-{steps}")
        folders = [stem / f"seed-{seed + run}" for run in range(RUNS)]
        for run, folder in enumerate(folders):
            settings = Settings(
                env=f"{suite}-suite",
                algorithm=algorithm,
                shaping=SUITES[suite].shaping,
                seed=seed + run,
            )
            train(settings, folder, steps, resume=True, checkpoints=1, episodes=1)
        result = evaluate(folders, suite, split="all", episodes=episodes, seed=seed)
        return dataclasses.replace(result, name=f"SB3 {title_of(algorithm)}")


def _entries(evaluations: Sequence[Evaluation], suite: str) -> dict[str, Any]:
    """For each policy, measure and scenario, the runs' means."""
    return {
        each.label: {
            of: each.matrix(suite, of).dropna(axis=1).round(3).to_dict("list")
            for of in ("score", "partner_return")
        }
        for each in evaluations
        if suite in each.suites
    }


def ranking(board: Mapping[str, Any], suite: str) -> pd.DataFrame:
    matrices = stored_matrices(board, suite, standard_scenarios(suite, "test"))
    rows = [{"suite": suite, "policy": name, **aggregate(each)} for name, each in matrices.items()]
    return (
        pd.DataFrame(rows).assign(split="test").sort_values("mean", ascending=False, kind="stable")
    )


def _means(board: Mapping[str, Any], suite: str, names: list[str], of: str) -> pd.DataFrame:
    means = {k: v.mean(axis=0) for k, v in stored_matrices(board, suite, names, of).items()}
    return pd.DataFrame(means, [name.rpartition("-v")[0].replace("_", " ") for name in names]).T


def as_table(frame: pd.DataFrame) -> str:
    """A row for each policy, in Markdown."""

    def cell(value: Any) -> str:
        return f"{np.round(value, 2) + 0:.2f}" if isinstance(value, float) else value

    rows = ([f"`{name}`", *map(cell, values)] for name, *values in frame.itertuples())
    return markdown_table(["Policy", *frame.columns], rows)

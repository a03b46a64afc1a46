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

ALGORITHMS = ("ppo", "a2c", "dqn")
RUNS, EPISODES = 5, 128
TRAINING_STEPS = 600_000


def make_leaderboard(
    out: Path,
    *,
    training_steps: int = TRAINING_STEPS,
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

    if integer("training_steps", training_steps):
        require_extra("sb3", "stable_baselines3")
    settings: Any = {"episodes": integer("episodes", episodes, 1), "seed": integer("seed", seed)}
    jobs: list[Any] = [
        functools.partial(_trained, algorithm, suite, training_steps, models, **settings)
        for suite in SUITES
        for algorithm in (ALGORITHMS if training_steps else ())
    ]
    jobs += [
        functools.partial(evaluate, name, suite, split="all", runs=RUNS, **settings)
        for suite in SUITES
        for name in reference_policies(suite)
    ]
    output.check_free(out)
    evaluations = results_of(jobs, workers, "Policies")

    board = {"runs": RUNS, "training_steps": training_steps, **settings}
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
        intervals = [f"{row.low:.2f} to {row.high:.2f}" for row in ranks.itertuples()]
        training = _means(board, suite, standard_scenarios(suite, "train"), "score").mean(axis=1)
        head = {"IQM": ranks["iqm"], "95% interval": intervals, "mean": ranks["mean"]}
        partnered = [name for name in names if get_scenario(name).partners]
        welfare = _means(board, suite, partnered, "partner_return").loc[ranks.index]
        sections += [
            f"## The {suite} suite",
            _table(pd.DataFrame(head).assign(**{"mean on training scenarios": training})),
            "Scores by test scenario:",
            _table(scores),
            "The partners' mean return:",
            _table(welfare),
        ]
    return "\n\n".join(sections) + "\n"


def _trained(
    algorithm: str, suite: str, steps: int, models: Path | None, episodes: int, seed: int
) -> Evaluation:
    """Shared weights, trained on all of the suite's training scenarios at once."""
    from norm_baselines.sb3 import Settings, train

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
        return dataclasses.replace(result, name=f"SB3 {algorithm.upper()}")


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
        pd.DataFrame(rows).assign(split="test").sort_values("iqm", ascending=False, kind="stable")
    )


def _means(board: Mapping[str, Any], suite: str, names: list[str], of: str) -> pd.DataFrame:
    means = {k: v.mean(axis=0) for k, v in stored_matrices(board, suite, names, of).items()}
    return pd.DataFrame(means, [name.rpartition("-v")[0].replace("_", " ") for name in names]).T


def _table(frame: pd.DataFrame) -> str:
    def cell(value: Any) -> str:
        return f"{np.round(value, 2) + 0:.2f}" if isinstance(value, float) else value

    rows = ([f"`{name}`", *map(cell, values)] for name, *values in frame.itertuples())
    return markdown_table(["policy", *frame.columns], rows)

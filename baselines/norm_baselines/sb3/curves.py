"""Scoring a policy during training, and the learning curve as a table and a figure."""

from pathlib import Path
from typing import Any

import pandas as pd

from norm_baselines.files import write_files
from norm_baselines.plotting import new_panels
from norm_baselines.runner import play_episodes
from norm_baselines.scenarios import get_scenario, list_scenarios
from norm_envs.kernels.streams import Seed
from norm_envs.registry import family_of

HEADLINES = ("mean_return", "score", "success_rate", "norm_agreement")


def score(env: Any, policy: Any, seed: Seed) -> dict[str, float]:
    """The return of its seats and the last metrics, as means over one episode in each copy.

    A scenario also gives its `score`.
    """
    _, returns, metrics = play_episodes(env, policy, seed)
    labels = family_of(env.description.env_id).label_metrics
    means = {"mean_return": float(returns.mean())}
    means |= {name: float(values.mean()) for name, values in metrics.items() if name not in labels}
    if (name := env.metadata["name"]) in list_scenarios():
        means["score"] = get_scenario(name).score(means["mean_return"])
    return means


def write_curve(folder: Path, curve: pd.DataFrame, title: str) -> None:
    """Write `curve.csv` and `curve.png`."""
    names = [name for name in HEADLINES if name in curve]
    figure, panels = new_panels(4.5 * len(names), 3.6, 1, len(names), squeeze=False)
    figure.suptitle(title, fontsize=10, wrap=True, parse_math=False)
    for axes, name in zip(panels[0], names, strict=True):
        for env, rows in curve.groupby("env", sort=False):
            axes.plot(rows["agent_steps"], rows[name], marker="o", markersize=3, label=env)
        axes.set(xlabel="agent steps of one model", ylabel=name.replace("_", " "))
        axes.ticklabel_format(axis="x", scilimits=(0, 4))
        axes.grid(alpha=0.3)
        if name not in ("mean_return", "score"):
            axes.set_ylim(-0.03, 1.03)
    if curve["env"].nunique() > 1:
        figure.axes[0].legend(fontsize=7)
    write_files(folder, {"curve.csv": curve, "curve.png": figure})

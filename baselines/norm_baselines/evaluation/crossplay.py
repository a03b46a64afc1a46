"""Cross-play: how policies that were trained apart do together."""

import dataclasses
import functools
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from norm_agents import Mixture, load_factory
from norm_agents.factory import PolicyFactory
from norm_agents.protocol import Spec
from norm_baselines.evaluation import output
from norm_baselines.evaluation.playing import seat_focal
from norm_baselines.runner import make_runs_env, play_episodes, run_seeds
from norm_baselines.scenarios import Partners, Scenario, get_scenario, make_vec_scenario
from norm_baselines.scenarios.catalogue import SCENARIOS
from norm_baselines.scenarios.core import ScenarioCore
from norm_envs import list_envs
from norm_envs.checks import InputError, integer, within_limit
from norm_envs.description import agent_names
from norm_envs.plugins import newest

EPISODES = 64
MAX_POLICIES, MAX_EPISODES = 32, 100_000

Pair = list[PolicyFactory]
Returns = tuple[np.ndarray, np.ndarray]  # Each side's, for each episode.
Play = Callable[[Pair, list[list[int]]], Returns]  # It also takes each side's seeds.


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class CrossPlay:
    """Every ordered pair's results.

    Attributes:
        env_id: The full name of the env or scenario.
        env_options: As they were given.
        seed: The seed that all others derive from.
        episodes: A row for each episode, with the mean return of each side.
    """

    env_id: str
    env_options: Mapping[str, Any]
    seed: int
    episodes: pd.DataFrame = dataclasses.field(repr=False)

    @property
    def matrix(self) -> pd.DataFrame:
        """The mean return of the row policy, on the even seats, with the column's on the odd."""
        return self.episodes.pivot_table("row_return", "row", "column", sort=False)

    @property
    def gap(self) -> float:
        """The mean of the diagonal, less that of the other cells: what a stranger costs."""
        values = self.matrix.to_numpy()
        diagonal = np.eye(len(values), dtype=bool)
        return float(values[diagonal].mean() - values[~diagonal].mean())

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the matrix, its heat map and the episodes into a new or empty folder."""
        from norm_baselines.evaluation.figures import heat_map

        files = {
            "cross_play.csv": self.matrix.rename_axis(None).reset_index(names=""),
            "episodes.csv": self.episodes,
            "cross_play.png": heat_map(self.matrix, self.env_id),
        }
        facts = {"env_id": self.env_id, "env_options": dict(self.env_options), "seed": self.seed}
        output.write_folder(Path(out), "cross_play", facts | {"gap": self.gap}, files)


def cross_play(
    policies: Sequence[Spec] | Mapping[str, Spec],
    env_id: str | Scenario,
    *,
    env_options: Mapping[str, Any] | None = None,
    episodes: int = EPISODES,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> CrossPlay:
    """Play every ordered pair of policies: one on the even seats, the other on the odd.

    Args:
        policies: Whatever `load_factory` takes, in a list or by name.
        env_id: An env, or a scenario. There the two share the focal seats or, if there is only
            one, the second takes the partners' place.
        env_options: As for `make_env`.
        episodes: For each pair. All pairs meet the same graphs and labels.
        seed: The seed that all others derive from.
        out: A new or empty folder for the results.
        on_progress: Gets the numbers of pairs played and in all.
    """
    factories = _by_name(policies)
    seeds = run_seeds(seed, integer("episodes", episodes, 1, MAX_EPISODES), "env")
    name, play = _arena(env_id, seeds, env_options or {})
    if out is not None:
        output.check_free(Path(out))

    tables: list[pd.DataFrame] = []
    for row, column in itertools.product(factories, repeat=2):
        on_progress(len(tables), len(factories) ** 2)
        pair = [factories[each].changed(seat_by_seat=True) for each in (row, column)]
        streams = [run_seeds(seed, episodes, row, 0), run_seeds(seed, episodes, column, 1)]
        own, other = play(pair, streams)
        labels = {"row": row, "column": column, "seed": seeds}
        tables.append(pd.DataFrame(labels | {"row_return": own, "column_return": other}))
    result = CrossPlay(
        env_id=name,
        env_options=env_options or {},
        seed=int(seed),
        episodes=pd.concat(tables, ignore_index=True),
    )
    if out is not None:
        result.save(out)
    return result


def _arena(where: str | Scenario, seeds: list[int], options: Mapping[str, Any]) -> tuple[str, Play]:
    """Its full name, and what plays a pair there."""
    if not isinstance(where, Scenario):
        where = newest("env or scenario", where, [*list_envs(), *SCENARIOS])
        if where not in SCENARIOS:
            return where, functools.partial(
                _side_by_side, make_runs_env(where, seeds, options), seeds
            )
    if options:
        raise InputError("A scenario fixes its env's options.")
    env = make_vec_scenario(scenario := get_scenario(where), len(seeds))
    if env.num_agents > 1:
        return scenario.name, functools.partial(_side_by_side, env, seeds)
    return scenario.name, functools.partial(_as_partner, scenario, seeds)


def _side_by_side(env: Any, seeds: list[int], pair: Pair, streams: list[list[int]]) -> Returns:
    sides = [np.arange(first, env.num_agents, 2) for first in (0, 1)]
    members = [
        seat_focal(factory, env, own, side)
        if isinstance(env.core, ScenarioCore)
        else factory(env, own, agent_names(side))
        for factory, own, side in zip(pair, streams, sides, strict=True)
    ]
    returns = play_episodes(env, Mixture(*members), seeds, greedy=False).returns
    return returns[:, sides[0]].mean(axis=1), returns[:, sides[1]].mean(axis=1)


def _as_partner(
    scenario: Scenario, seeds: list[int], pair: Pair, streams: list[list[int]]
) -> Returns:
    paired = dataclasses.replace(
        scenario, partners=(Partners(pair[1], tuple(scenario.background)),)
    )
    env = make_vec_scenario(paired, len(seeds))
    metrics = play_episodes(
        env, seat_focal(pair[0], env, streams[0], [0]), seeds, greedy=False
    ).metrics
    return metrics["focal_return"], metrics["partner_return"]


def _by_name(policies: Any) -> dict[str, PolicyFactory]:
    """Policies of one name are told apart by their places in the list."""
    if not isinstance(policies, list | tuple | Mapping) or len(policies) < 2:
        raise InputError("Cross-play needs a list of at least two policies.")
    within_limit("policies in cross-play", len(policies), MAX_POLICIES)
    if isinstance(policies, Mapping):
        return {str(name): load_factory(policy) for name, policy in policies.items()}
    factories = [load_factory(policy) for policy in policies]
    repeats = len({factory.name for factory in factories}) < len(factories)
    return {f"{f.name} ({place})" if repeats else f.name: f for place, f in enumerate(factories, 1)}

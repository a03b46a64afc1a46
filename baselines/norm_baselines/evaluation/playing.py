"""Seating a policy in a scenario, and recording its episodes and rounds."""

from typing import Any

import numpy as np
import pandas as pd

from norm_agents.factory import PolicyFactory
from norm_agents.seating.nameless import Nameless
from norm_baselines.runner import play_episodes, run_seeds
from norm_baselines.scenarios import Scenario, make_vec_scenario
from norm_baselines.scenarios.suites import SUITES
from norm_envs.core import Step
from norm_envs.description import agent_names
from norm_envs.kernels.streams import Seed


def seat_focal(factory: PolicyFactory, env: Any, seed: Seed, columns: Any) -> Any:
    """The policy for some focal seats. On a network, only one controller learns their numbers."""
    description = env.description
    is_trusted = factory.one_controller or factory.kind in ("reference", "sb3")
    if is_trusted or not SUITES[description.family].hides_seats:
        return factory(description, seed, agent_names(description.seats[columns]))
    return Nameless(factory, description, seed, columns)


def play_scenario(
    scenario: Scenario, factories: list[PolicyFactory], runs: int, episodes: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each episode, and one for each round. Every policy meets the same secrets."""
    env_seeds, policy_seeds = (
        np.reshape(run_seeds(seed, runs * episodes, scenario.name, purpose), (len(factories), -1))
        for purpose in ("env", "policy")
    )
    parts = [
        _play(scenario, *each) for each in zip(factories, policy_seeds, env_seeds, strict=True)
    ]
    played, rounds = (pd.concat(each, ignore_index=True) for each in zip(*parts, strict=True))
    labels = {"suite": scenario.suite, "scenario": scenario.name}
    scores = {"score": scenario.score(played["focal_return"]), **played, "split": scenario.split}
    table = labels | {"run": np.arange(runs).repeat(episodes), "seed": env_seeds.ravel()} | scores
    curve = rounds.groupby("round").sum() / (runs * episodes)
    return pd.DataFrame(table), pd.DataFrame(
        {**labels, "split": scenario.split, **curve.reset_index()}
    )


def _play(
    scenario: Scenario, factory: PolicyFactory, own: np.ndarray, seeds: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    env, clock = make_vec_scenario(scenario, len(seeds)), SUITES[scenario.suite].clock
    policy = seat_focal(factory, env, own, np.arange(env.num_agents))
    numbers, kinds = np.zeros(len(seeds), np.int64), np.empty(len(seeds), object)
    earned: dict[int, float] = {}

    def note(step: Step, running: np.ndarray) -> None:
        rewards = step[1].mean(axis=1)
        for number in np.unique(numbers[running]).tolist():
            earned[number] = earned.get(number, 0) + rewards[running & (numbers == number)].sum()
        numbers[:] = clock(env.core)[0]
        if (ended := running & (step[2] | step[3])).any():
            kinds[ended] = env.core.partner_kinds()[ended]

    metrics = pd.DataFrame(play_episodes(env, policy, seeds.tolist(), note, greedy=False).metrics)
    played = metrics.reindex(columns=["focal_return", "partner_return", "success_rate"])
    rounds = pd.DataFrame({"round": np.add(list(earned), 1), "reward": earned.values()})
    return played.assign(partner=kinds), rounds

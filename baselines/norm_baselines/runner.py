"""Playing one set-up many times on a vector env."""

import itertools
import zlib
from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from norm_agents.protocol import greedy_choices
from norm_envs import make_vec_env
from norm_envs.checks import integer
from norm_envs.core import Metrics, Step, final_metrics
from norm_envs.kernels.streams import Seed
from norm_envs.registry import check_env_options, family_of, fixed_options

Factory = Callable[[Any, Seed], Any]  # (description, seed) -> a policy

_TIMES = {
    f"{unit}_to_{percent}": (unit, percent) for percent in (90, 100) for unit in ("rounds", "games")
}
# What a run adds to its env's metrics.
METRICS = {"mean_return": "an agent's total reward, mean of all agents"} | {
    name: f"{unit} until {percent}% first held one norm, in the runs that did"
    for name, (unit, percent) in _TIMES.items()
}


class Runs(NamedTuple):
    """The outcome of independent runs."""

    table: pd.DataFrame  # A row for each run, with its seed and its last metrics.
    # On a network, the metrics of `env.agreement`, with the axes (judged round, run).
    # There `mean_payoff` is of the games since the judged round before.
    curves: Metrics


def run_seeds(seed: int, runs: int, *condition: object) -> list[int]:
    """Unrelated seeds for the runs of one condition. More runs extend the list."""
    key = [zlib.crc32(str(part).encode()) for part in condition]
    sequence = np.random.SeedSequence(integer("seed", seed), spawn_key=key)
    states = sequence.generate_state(integer("runs", runs, 1, 10**7), np.uint64)
    return (states >> np.uint64(14)).tolist()  # 15 digits survive a spreadsheet.


def make_runs_env(env_id: str, seeds: list[int], options: Mapping[str, Any]) -> Any:
    """A copy for each seed. Unless `graph_seed` is given, each has a graph of its own."""
    check_env_options(env_id, options)
    seeded = set(family_of(env_id).seeded_options) - set(fixed_options(env_id))
    return make_vec_env(env_id, len(seeds), **{**dict.fromkeys(seeded, seeds), **options})


def first_episodes(env: Any, policy: Any, seed: Seed) -> Iterator[tuple[Step, np.ndarray]]:
    """Play until every copy has ended once. Yields each step, and who was in a first episode."""
    observations, _ = env.reset(seed=seed)
    running = np.ones(env.num_envs, np.bool_)
    while running.any():
        step = env.step(policy.act(observations))
        policy.observe(*step)
        yield step, running
        observations, running = step[0], running & ~(step[2] | step[3])


class Episodes(NamedTuple):
    """The first episode of each copy."""

    returns: np.ndarray  # (copy, seat)
    mean_returns: np.ndarray  # (copy,)
    metrics: Metrics  # As the episode ended.


def play_episodes(
    env: Any,
    policy: Any,
    seed: Seed,
    on_step: Callable[[Step, np.ndarray], None] = lambda step, running: None,
    greedy: bool = True,
) -> Episodes:
    """Play one episode in each copy.

    Where the env judges choices, they are those without exploration if the policy tells them and
    `greedy` asks for them, and else the last actions.
    """
    returns, means = np.zeros((env.num_envs, env.num_agents)), np.zeros(env.num_envs)
    last: Metrics = {}
    for step, running in first_episodes(env, policy, seed):
        returns += step[1] * running[:, None]
        means += step[1].mean(axis=1) * running
        for name, values in final_metrics(step[4]).items():
            last[name] = np.where(running, values, last.get(name, 0))
        on_step(step, running)
    if greedy and family_of(env.description.env_id).judges_choices:
        last = env.metrics(greedy_choices(policy))
    return Episodes(returns, means, last)


def play_runs(
    env: Any,
    factory: Factory,
    seeds: list[int],
    on_step: Callable[[int], None] = lambda steps: None,
    *,
    judged: Container[int] | None = None,
    keep_curves: bool = True,
) -> Runs:
    """Play one episode in each copy, with env and policy seeded by `seeds`.

    A network's choices are judged in every round, or in the `judged` ones and the last: without
    exploration where the policy has `greedy`. Its table also gives the rounds and games until 90%
    and 100% of the agents first held one norm, or NaN for never. Without `keep_curves`, memory
    does not grow with the rounds.
    """
    policy = factory(env.description, seeds)
    names = _TIMES if family_of(env.description.env_id).judges_choices else {}
    times, trace = {name: np.full(len(seeds), np.nan) for name in names}, []
    rounds = itertools.count(1)

    def follow(step: Step, _: np.ndarray) -> None:
        on_step(played := next(rounds))
        if times and (judged is None or played in judged or "final_info" in step[4]):
            now = env.agreement(greedy_choices(policy))
            for name, (unit, percent) in _TIMES.items():
                first = (now["norm_agreement"] >= percent / 100) & np.isnan(times[name])
                times[name][first] = now[unit][first]
            if keep_curves:
                trace.append(now)

    _, returns, last = play_episodes(env, policy, seeds, follow)
    table = pd.DataFrame({"seed": seeds, "mean_return": returns, **last, **times})
    return Runs(table, _curves(trace) if trace else {})


def _curves(trace: list[Metrics]) -> Metrics:
    curves = {name: np.array([now[name] for now in trace]) for name in trace[0]}
    totals = curves["mean_payoff"] * curves["games"], curves["games"]
    earned, games = (np.diff(total, axis=0, prepend=0) for total in totals)
    return curves | {"mean_payoff": earned / np.maximum(games, 1)}

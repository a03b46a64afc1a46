"""Computing the floor and the ceiling of a scenario."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from norm_agents import make_policy
from norm_baselines.runner import first_episodes, play_episodes, run_seeds
from norm_baselines.scenarios.core import ScenarioCore
from norm_baselines.scenarios.env import make_vec_scenario
from norm_baselines.scenarios.record import Anchors, Scenario
from norm_baselines.scenarios.residents import Residents
from norm_baselines.scenarios.suites import SUITES
from norm_envs.checks import integer

HEATS = 3
MIN_EPISODES, MAX_EPISODES = 8, 16_384
# The agent steps of one measurement, and how many of them a step of a user's code counts for.
STEPS, USERS_STEP = 2_000_000, 30


def compute_anchors(name: str | Scenario, episodes: int | None = None) -> Anchors:
    """A scenario's anchors. The floor is simulated, with fixed seeds.

    Blind play that reaches the ceiling would leave no scale. So then routes do not count, and if a
    constant action reaches it too, the floor is random play's.

    Args:
        name: The scenario.
        episodes: For each measurement of the floor. By default, fewer for longer ones.
    """
    core = make_vec_scenario(name).core
    episodes = _affordable(core) if episodes is None else integer("episodes", episodes, 1)
    ceiling, exact, _ = SUITES[core.scenario.suite].ceiling(core)
    for blind in _floors(core, episodes):
        if (anchors := Anchors(float(blind), ceiling, exact)).has_scale:
            break
    return anchors


def _floors(core: ScenarioCore, episodes: int) -> Iterator[float]:
    """The best return of all blind play, of constant and random play, and of random play."""
    env = make_vec_scenario(core.scenario, episodes)
    seeds = run_seeds(0, episodes, core.scenario.name, "floor", "random")
    random = play_episodes(env, make_policy("random", env, seed=seeds), seeds, greedy=False)
    stages = SUITES[core.scenario.suite].blind_plays(core)
    may_react = any(not isinstance(p, Residents) or p.character.reacts.any() for p in core.partners)
    for tried in (stages, [plays[-core.action_space.n :] for plays in stages]):
        most = max(map(len, tried))
        plays = np.array([np.resize(each, (most, each.shape[1])) for each in tried])
        best, earned = _race(env, np.stack([plays, plays], axis=2))
        if may_react and tried is stages:  # Then it may pay to take two plays in turn.
            turns = np.stack(np.broadcast_arrays(best[:, :, 0], plays), axis=2)
            earned = max(earned, _race(env, turns)[1])
        yield max(random.mean_returns.mean(), earned)
    yield random.mean_returns.mean()


class _Blind:
    """A copy keeps to one of the `plays`: (stage, candidate, even or odd round, step)."""

    def __init__(self, core: ScenarioCore, plays: np.ndarray) -> None:
        self.core, self.plays, self.suite = core, plays, SUITES[core.scenario.suite]
        self.picks = np.arange(core.copies)[:, None] % plays.shape[1]

    def act(self, observations: np.ndarray) -> np.ndarray:
        rounds, self.stages, self.steps = self.suite.clock(self.core)
        moves = self.plays[self.stages, self.picks, np.reshape(rounds, (-1, 1)) % 2, self.steps]
        return self.suite.as_actions(self.core, np.broadcast_to(moves, observations.shape[:2]))

    def observe(self, *step: Any) -> None:
        pass


def _race(env: Any, plays: np.ndarray) -> tuple[np.ndarray, float]:
    """Heats narrow each stage's plays to the best for a round. Fresh episodes give their return."""
    name, most = env.core.scenario.name, plays.shape[1]
    for heat in reversed(range(HEATS)):
        blind, (earned, rounds) = _Blind(env.core, plays), np.zeros((2, *plays.shape[:2]))
        seeds = run_seeds(0, env.num_envs, name, "floor", heat)
        for step, running in first_episodes(env, blind, seeds):
            played = tuple(np.broadcast_arrays(blind.stages, blind.picks, step[1])[:2])
            np.add.at(earned, played, step[1] * running[:, None])
            np.add.at(rounds, played, (blind.steps == 0) & running[:, None])
        means = np.where(rounds, earned / rounds.clip(1), -np.inf)
        kept = means.argsort(axis=1, kind="stable")[:, -round(most ** (heat / HEATS)) :]
        plays = np.take_along_axis(plays, kept[..., None, None], axis=1)
    seeds = run_seeds(0, env.num_envs, name, "floor", "measure")
    measured = play_episodes(env, _Blind(env.core, plays), seeds, greedy=False)
    return plays, measured.mean_returns.mean()


def _affordable(core: ScenarioCore) -> int:
    groups = [group for group in core.scenario.partners if group.policy != "residents"]
    slow = sum(len(g.seats) for g in groups if core.scenario.draws or g.factory(core).is_users)
    steps = core.max_cycles * (core.env.num_agents + USERS_STEP * slow)
    return min(max(STEPS // steps, MIN_EPISODES), MAX_EPISODES)

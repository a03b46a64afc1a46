"""A quick check of an installation, or of a user's policy."""

import contextlib
import dataclasses
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium.utils.env_checker import data_equivalence

from norm_agents import Mixture, load_factory, make_policy
from norm_agents.factory import PolicyFactory
from norm_agents.protocol import Spec
from norm_envs import InputError, full_id, list_envs, make_env, make_vec_env
from norm_envs.registry import family_of, fixed_options


class Check(NamedTuple):
    """One check on one id. `status` is "passed", "failed", "skipped" or "warning"."""

    env_id: str
    name: str
    status: str
    detail: str = ""


@dataclasses.dataclass(frozen=True)
class SmokeReport:
    """True if something was checked and nothing failed: `assert smoke(...)`."""

    checks: tuple[Check, ...]

    def __bool__(self) -> bool:
        statuses = {check.status for check in self.checks}
        return "passed" in statuses and "failed" not in statuses

    def __repr__(self) -> str:
        passed = sum(check.status == "passed" for check in self.checks)
        notes = [": ".join(check) for check in self.checks if check.status != "passed"]
        return "\n".join([f"{passed} of {len(self.checks)} checks passed", *notes])


def smoke(
    policy: Spec | None = None,
    envs: str | Sequence[str] | None = None,
    *,
    env_options: Mapping[str, Any] | None = None,
    policy_options: Mapping[str, Any] | None = None,
) -> SmokeReport:
    """Check the envs, or a policy on them, over two short episodes each.

    Args:
        policy: Any policy spec. Without one, the envs are checked.
        envs: Ids, or the families "network" and "grid"; a policy must play them all. By default
            all ids but those that the factory refuses with `NotImplementedError` or `InputError`.
        env_options: Options for each of those envs.
        policy_options: Options for the policy.
    """
    if policy is None and policy_options:
        raise InputError("Policy options need a policy.")
    factory = None if policy is None else load_factory(policy, **policy_options or {})
    trials = [_Trial(env_id, env_options or {}) for env_id in _ids(envs)]
    checks: list[Check] = []
    for trial in trials:
        if factory is None:
            checks += trial.check_env()
        elif envs is None and (reason := trial.refusal(factory)):
            checks.append(Check(trial.env_id, "supported", "skipped", reason))
        else:
            checks += trial.check_policy(factory)
    return SmokeReport(tuple(checks))


def _ids(envs: str | Sequence[str] | None) -> list[str]:
    names = list_envs() if envs is None else [envs] if isinstance(envs, str) else envs
    ids: list[str] = []
    for name in names:
        family = [env_id for env_id in list_envs() if family_of(env_id).name == name]
        ids += family or [full_id(name)]
    if not ids:
        raise InputError("The list of envs is empty.")
    return list(dict.fromkeys(ids))


class _Trial:
    """The checks on one id. A mistake in its options is the user's, and is raised at once."""

    def __init__(self, env_id: str, options: Mapping[str, Any]) -> None:
        fixed, short = fixed_options(env_id), family_of(env_id).short_options
        self.env_id = env_id
        self.options = {name: short[name] for name in short if name not in fixed} | dict(options)
        self.description = self._single().description

    def check_env(self) -> list[Check]:
        return [
            self._run("steps", self._steps),
            self._run("seeds", self._seeds),
            self._run("vector env", self._vector),
            self._run("reference learner", self._learner),
        ]

    def check_policy(self, factory: PolicyFactory) -> list[Check]:
        checks = [
            self._run("all seats", self._all_seats, factory),
            self._run("one seat", self._one_seat, factory),
        ]
        if all(check.status == "passed" for check in checks):
            seeds = self._run("seeds", self._seeds, factory)
            checks.append(seeds if seeds.status == "passed" else seeds._replace(status="warning"))
        return checks

    def refusal(self, factory: PolicyFactory) -> str:
        """Why the policy does not play this id, if it says so."""
        with contextlib.suppress(Exception, SystemExit):  # The checks report any other error.
            try:
                factory(self.description, 0)
            except (InputError, NotImplementedError) as refusal:
                return str(refusal) or "The factory raised NotImplementedError."
        return ""

    def _run(self, name: str, check: Callable[..., None], *arguments: Any) -> Check:
        try:
            check(*arguments)
        except (_Fault, InputError) as fault:
            return Check(self.env_id, name, "failed", str(fault))
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}, line {frame.lineno}"
            return Check(self.env_id, name, "failed", f"{type(error).__name__}: {error} ({place})")
        return Check(self.env_id, name, "passed")

    def _single(self) -> Any:
        return make_env(self.env_id, **self.options)

    def _steps(self) -> None:
        env = self._single()
        space, agents, ends = self.description.observation_space, env.possible_agents, 0
        for _, seen, rewards, terminations, truncations, _ in _episodes(env):
            _expect(list(seen) == list(rewards) == agents, "An agent is missing.")
            _expect(all(map(space.contains, seen.values())), "An observation left its space.")
            _expect(np.isfinite(list(rewards.values())).all(), "A reward is not finite.")
            done = {terminations[agent] or truncations[agent] for agent in agents}
            _expect(len(done) == 1, "The agents did not end together.")
            ends += done.pop()
        _expect(ends == 2, f"Two episodes had {ends} ends.")
        _expect(env.state() in env.state_space, "The state left its space.")

    def _seeds(self, factory: PolicyFactory | None = None) -> None:
        runs = (_episodes(self._single(), factory and factory(self.description, 0)) for _ in (1, 2))
        first, second = ([step[:3] for step in run] for run in runs)
        _expect(data_equivalence(first, second), "Two runs with one seed differed.")

    def _vector(self) -> None:
        env, vector = self._single(), make_vec_env(self.env_id, 2, **self.options)
        vector.reset(seed=0)
        for actions, observations, rewards, *_ in _episodes(env):
            seen, paid, _, _, infos = vector.step([list(actions.values())] * 2)
            copy = infos.get("final_obs", seen)[0], paid[0]
            single = np.array(list(observations.values())), np.array(list(rewards.values()))
            _expect(data_equivalence(single, copy), "The vector env and the single env differed.")

    def _learner(self) -> None:
        env = self._single()
        _episodes(env, make_policy(family_of(self.env_id).default_partner, env, seed=0))

    def _all_seats(self, factory: PolicyFactory) -> None:
        """On a vector env, across its automatic resets."""
        env = make_vec_env(self.env_id, 2, **self.options)
        policy, ends = factory(env.description, 0), np.zeros(env.num_envs)
        observations, _ = env.reset(seed=0)
        while ends.min() < 2:
            step = env.step(policy.act(observations))
            policy.observe(*step)
            observations, ends = step[0], ends + (step[2] | step[3])

    def _one_seat(self, factory: PolicyFactory) -> None:
        """In the last seat, among random players."""
        env = self._single()
        *others, own = env.possible_agents
        strangers = make_policy("random", env, agents=others, seed=0)
        _episodes(env, Mixture(strangers, factory(env, 0, [own])))


class _Fault(Exception):
    """A promise that was not kept."""


def _expect(condition: Any, fault: str) -> None:
    if not condition:
        raise _Fault(fault)


def _episodes(env: Any, policy: Any = None) -> list[tuple[Any, ...]]:
    """Two episodes of the standard loop: each step's actions, and all that `step` returned."""
    policy = make_policy("random", env, seed=0) if policy is None else policy
    steps = []
    for seed in (0, None):
        observations, _ = env.reset(seed=seed)
        for _ in range(env.max_cycles):
            actions = policy.act(observations)
            step = env.step(actions)
            policy.observe(*step)
            steps.append((actions, *step))
            observations = step[0]
            if not env.agents:
                break
        _expect(not env.agents, "The episode did not end at max_cycles.")
    return steps

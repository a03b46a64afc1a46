"""A scenario as a core: the partners play inside it, and only the focal seats show."""

import dataclasses
import functools
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from norm_agents.factory import PolicyFactory
from norm_agents.seating.partnered import Partnered
from norm_agents.seating.population import Drawn
from norm_baselines.scenarios.record import Scenario
from norm_baselines.scenarios.residents import Residents
from norm_baselines.scenarios.suites import SUITES
from norm_baselines.shaping import Progress
from norm_envs import env_options, make_vec_env
from norm_envs.checks import InputError, flag
from norm_envs.core import Batch, Core, Metrics, Step, episode_end, final_metrics
from norm_envs.description import Description, agent_names
from norm_envs.kernels.streams import Seed, copy_seeds, new_streams
from norm_envs.options import checked_options
from norm_envs.registry import check_env_options, family_of, fixed_options


class ScenarioCore(Core):
    """Copies of a scenario.

    Attributes:
        scenario: Its record.
        env_options: All options of the whole env, with its defaults and those that its id fixes.
        env: The whole vector env. It holds the secrets, so a policy never gets it.
        partners: The background's policies, which start afresh in each episode.
        focal: The focal seats' part of the env.
    """

    def __init__(
        self,
        scenario: Scenario,
        num_envs: int | None,
        render_mode: str | None = None,
        *,
        true_state: bool = False,
        shaping: float = 0.0,
        num_threads: int = 1,
    ) -> None:
        super().__init__(Batch(scenario.name, num_envs, num_threads))
        self.scenario, self._background = scenario, scenario.background
        self.options, self._true_state = scenario.options.thawed(), flag("true_state", true_state)
        self.env = self._make_env(render_mode)
        whole = self.env.description
        self._factories = [group.factory(self) for group in scenario.partners]
        self.partners = [
            factory(whole, None, agent_names(group.seats))
            for factory, group in zip(self._factories, scenario.partners, strict=True)
        ]
        self._seated = Partnered(self.env, self.partners)
        self.focal, self.ends_together = self._seated.focal, self.env.core.ends_together
        self._secrets = family_of(scenario.env_id).label_metrics
        self._progress = Progress(self.env.core, shaping) if shaping else None

        self.num_agents, self.action_space = len(self.focal.columns), whole.action_space
        self._lay_out(self.env.core.fields)
        self._shown = np.zeros(self.observations_shape, np.float32)
        self._returns = np.zeros(whole.shape)
        self._ended = np.zeros(self.copies, np.bool_)  # Their returns stand until the next step.

    @property
    def max_cycles(self) -> int:
        return self.env.max_cycles

    @max_cycles.setter
    def max_cycles(self, value: int) -> None:
        self.env.max_cycles = value

    def reset(self, seed: Seed) -> np.ndarray:
        # The partners' streams are unrelated to those of a focal policy with this seed.
        own = None if seed is None else new_streams("partners", copy_seeds(seed, self.copies), [0])
        self._shown, _ = self._seated.reset(
            seed=seed, partner_seed=own if own is None else own[:, 0]
        )
        self._returns[:] = 0
        if self._progress:
            self._progress.begin()
        return self._shown.copy()

    def step(self, actions: np.ndarray) -> Step:
        observations, rewards, terminations, truncations, infos = self._seated.step(actions)
        self._returns[self._ended] = 0
        self._returns += self._seated.all_rewards
        self._ended = terminations | truncations
        if self._progress:
            rewards = rewards + self._progress.bonus()
        if "final_obs" in infos:
            metrics = self._with_returns(final_metrics(infos))
            infos |= episode_end(infos["_final_obs"], infos["final_obs"], metrics)
            observations = observations if self.autoreset else infos["final_obs"]
        self._shown_before, self._shown = self._shown, observations.copy()
        return observations, rewards, terminations, truncations, infos

    def restart(self, copies: np.ndarray) -> None:
        self._seated.restart(copies)
        self._shown[copies], self._returns[copies] = self._shown_before[copies], 0
        if self._progress:
            self._progress.begin()

    @property
    def state_space(self) -> Box:
        if self._true_state:
            return Box(-np.inf, np.inf, (self._state_size,))
        bounds = self.observation_space.low, self.observation_space.high
        return Box(np.tile(bounds[0], self.num_agents), np.tile(bounds[1], self.num_agents))

    def state(self) -> np.ndarray:
        """The focal seats' observations in a row. With `true_state`, the secrets follow them."""
        parts = [self._shown.reshape(self.copies, -1)]
        if self._true_state:
            self._seated.renew_partners()
            parts += [SUITES[self.scenario.suite].told(self.env.core), self.env.state()]
            parts += [each.secrets() for each in self.partners if isinstance(each, Residents)]
        return np.hstack(parts, dtype=np.float32)

    @functools.cached_property
    def _state_size(self) -> int:
        return ScenarioCore(self.scenario, 1, true_state=True).state().shape[1]

    def partner_kinds(self) -> np.ndarray:
        """For each copy, the name of the first group's kind in the episode of the last step."""
        if not self.partners:
            return np.full(self.copies, "itself")
        return _kinds(self.partners[0], self._factories[0])

    def metrics(self, actions: np.ndarray | None = None) -> Metrics:
        return self._with_returns(self._seated.metrics(actions))

    def describe(self) -> Description:
        facts: dict[str, Any] = self._common_facts() | {"env_id": self.focal.description.env_id}
        if not SUITES[self.scenario.suite].hides_seats:
            del facts["seats"]
        return dataclasses.replace(self.focal.description, **facts)

    def as_text(self, copy: int) -> str:
        return self.env.core.as_text(copy)

    def _make_env(self, render_mode: str | None) -> Any:
        scenario, env_id = self.scenario, self.scenario.env_id
        check_env_options(env_id, self.options)
        self.env_options = fixed_options(env_id) | self.options
        if scenario.draws:
            if fixed := fixed_options(env_id):
                raise InputError(f"{env_id} fixes its {next(iter(fixed))}, so it takes no draws.")
            self.env_options |= scenario.draws.thawed()
            drawn, batch = (
                SUITES[scenario.suite].drawn,
                Batch(env_id, self.copies, self.max_threads),
            )
            options = checked_options("drawn scenario's", drawn, self.env_options)
            return family_of(env_id).vector(drawn(batch, self._background, **options), render_mode)
        self.env_options = _with_secrets(scenario, self.env_options)
        free = {name: self.env_options[name] for name in env_options(env_id)}
        how: Any = {"render_mode": render_mode, "num_threads": self.max_threads}
        return make_vec_env(env_id, self.copies, **how, **free)

    def _with_returns(self, metrics: Metrics) -> Metrics:
        """The mean returns of both sides, and the env's metrics but those that name the norm."""
        returns = {"focal_return": self.focal.of(self._returns).mean(axis=1)}
        if self._background:
            returns["partner_return"] = self._returns.take(self._background, axis=1).mean(axis=1)
        return returns | {
            name: values for name, values in metrics.items() if name not in self._secrets
        }


def _kinds(policy: Any, factory: PolicyFactory) -> np.ndarray:
    if isinstance(policy, Residents):
        return np.array(policy.kinds)[policy.character.kind[policy.states]]
    if not isinstance(policy, Drawn):
        return np.full(policy.shape[0], factory.name)
    members = zip(policy.members, factory.source, strict=True)
    kinds = np.array([_kinds(member, own) for member, (own, _) in members])
    return kinds[policy.drawn, np.arange(len(policy.drawn))]


def _with_secrets(scenario: Scenario, chosen: dict[str, Any]) -> dict[str, Any]:
    options = env_options(scenario.env_id) | chosen
    secrets = SUITES[scenario.suite].secrets(options, scenario.background)
    for name in secrets.keys() & chosen.keys():
        if chosen[name] is not secrets[name]:
            raise InputError(
                f"A scenario sets {name} to hide its partners' norm. Leave out {name}."
            )
    return options | secrets

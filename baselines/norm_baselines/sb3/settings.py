"""What a training run is asked to do, and the envs that follow from it."""

import dataclasses
import functools
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from norm_agents.protocol import Spec
from norm_agents.registry import POLICIES, load_factory
from norm_agents.seat import among_partners
from norm_baselines.digests import digest
from norm_baselines.runner import make_runs_env, run_seeds
from norm_baselines.sb3.algorithms import hyperparameters, title_of
from norm_baselines.scenarios import list_scenarios, make_vec_scenario, standard_scenarios, suites
from norm_baselines.scenarios.catalogue import SCENARIOS
from norm_baselines.scenarios.core import ScenarioCore
from norm_baselines.shaping import MAX_SHAPING, ProgressReward
from norm_envs import InputError, Node, list_envs
from norm_envs.checks import integer, number, one_of, within_limit
from norm_envs.plugins import newest

SETUPS = ("shared", "independent", "partners")
SUITES = {f"{name}-suite": name for name in suites.SUITES}
MAX_LEARNERS = 32
MIN_EPISODES = 4
DEFAULT_ROWS, DEFAULT_AGENTS = 512, 10_000  # For one model, and in all copies together.


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    """A training run, apart from its length.

    Attributes:
        env: The id of an env, the name of a scenario, or "network-suite" or "grid-suite" for
            the standard training scenarios of a suite at once.
        env_options: As for `make_vec_env`. Each copy has its own graph unless `graph_seed` is set.
        algorithm: "ppo", "a2c", "dqn" or "recurrent_ppo".
        algorithm_options: Hyperparameters, under SB3's names.
        setup: "shared": one model plays every seat. "independent": each seat has its own model.
            "partners": a model plays `seat`, and `partners` the others.
        partners: Any policy spec.
        partner_options: Its parameters.
        seat: The learner's seat among partners, by name, number or `Node`.
        shaping: On a grid, a reward in training for each step of progress towards success.
        num_envs: Copies of each env. By default, enough to give a model 512 rows.
        seed: The seed that all others derive from.
    """

    env: str
    env_options: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    algorithm: str = "ppo"
    algorithm_options: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    setup: str = "shared"
    partners: Spec | None = None
    partner_options: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    seat: int | str | Node = "agent_0"
    shaping: float = 0.0
    num_envs: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        hyperparameters(self.algorithm, self.algorithm_options)
        number("shaping", self.shaping, 0, MAX_SHAPING)
        integer("seed", self.seed)
        if self.num_envs is not None:
            integer("num_envs", self.num_envs, 1, 100_000)
        if one_of("set-up", self.setup, SETUPS) == "partners":
            if self.partners is None:
                raise InputError("The set-up 'partners' needs the name of the partners' policy.")
        elif self.partners is not None or self.partner_options or self.seat not in (0, "agent_0"):
            raise InputError(f"Partners and a seat need the set-up 'partners', not {self.setup!r}.")
        if self.names[0] in list_scenarios() and (self.env_options or self.partners):
            raise InputError("A scenario fixes its env's options and its partners.")
        if self.env in SUITES and self.setup != "shared":
            raise InputError("A suite's scenarios differ in their seats: use the set-up 'shared'.")

    @property
    def names(self) -> list[str]:
        """The full names of the envs or scenarios to train on."""
        name = _full_name(self.env)
        return standard_scenarios(SUITES[name], "train") if name in SUITES else [name]

    @property
    def title(self) -> str:
        """The run in words, with its set-up."""
        setup = {
            "shared": "shared weights",
            "independent": "independent learners",
            "partners": f"agent_{self._seat_number} against {self._partners_name} partners",
        }[self.setup]
        shaping = f", shaping {self.shaping:g}" if self.shaping else ""
        return f"{title_of(self.algorithm)} on {_full_name(self.env)}: {setup}{shaping}"

    def record(self) -> dict[str, Any]:
        """The settings as plain data, with each hyperparameter spelt out."""
        plain = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)} | {
            "env": _full_name(self.env),
            "seat": self._seat_number,
            "partners": self._partners_name,
            "env_options": json.loads(json.dumps(dict(self.env_options), default=_lasting_repr)),
            "algorithm_options": hyperparameters(self.algorithm, self.algorithm_options),
        }
        return json.loads(json.dumps(plain, default=repr))

    def training_envs(self) -> list[Any]:
        """The vector envs to learn on. Those of a suite give a model equally many rows."""
        names = self.names
        envs: list[Any] = []
        for name in names:
            agents = self._env(name, 1, "sizing").num_agents
            if self.setup == "independent":
                within_limit("independent learners", agents, MAX_LEARNERS)
            rows = len(names) * (agents if self.setup == "shared" else 1)
            copies = min(DEFAULT_ROWS // rows, DEFAULT_AGENTS // agents)
            copies = self.num_envs or max(copies, 1)
            if name in list_scenarios():
                envs.append(make_vec_scenario(name, copies, shaping=self.shaping))
                continue
            env = self._with_partners(self._env(name, copies, "training"))
            envs.append(ProgressReward(env, self.shaping) if self.shaping else env)
        return envs

    def scoring_envs(self, copies: int | None) -> list[Any]:
        """Envs with the plain reward. `networked_game` gets other graphs than in training."""
        envs = []
        for name in self.names:
            default = max(DEFAULT_ROWS // self._env(name, 1, "sizing").num_agents, MIN_EPISODES)
            envs.append(self._with_partners(self._env(name, copies or default, "scoring")))
        return envs

    def input_digests(self, envs: Sequence[Any]) -> dict[str, str]:
        """A SHA-256 for each input of some unplayed envs, and for a user's scenario or partners.

        Options only name a file, or show part of an array. Checkpoints store these digests.
        """
        hashes: dict[str, Any] = {}
        own = {}
        for env in envs:
            core = env.core
            if isinstance(core, ScenarioCore):
                if core.scenario.name not in SCENARIOS.built_in:
                    partners = [
                        (group.factory(core).changed({"core": None}), group.seats)
                        for group in core.scenario.partners
                    ]
                    own["scenario"] = digest([core.env_options, partners])
                core = core.env.core
            for name, arrays in suites.SUITES[env.description.family].inputs(core).items():
                for array in arrays:
                    values = np.asarray(array, "<f8")
                    content = str(values.shape).encode() + values.tobytes()
                    hashes.setdefault(name, hashlib.sha256()).update(content)
        if self.partners is not None and str(self.partners) not in POLICIES.built_in:
            own["partners"] = digest(load_factory(self.partners))
        return {name: each.hexdigest() for name, each in hashes.items()} | own

    @property
    def _partners_name(self) -> str | None:
        return None if self.partners is None else load_factory(self.partners).name

    @functools.cached_property
    def _seat_number(self) -> int:
        if self.partners is None:
            return 0
        return int(self._env(self.names[0], 1, "sizing").description.columns([self.seat])[0])

    def _env(self, name: str, copies: int, purpose: str) -> Any:
        if name in list_scenarios():
            return make_vec_scenario(name, copies)
        return make_runs_env(name, run_seeds(self.seed, copies, purpose), self.env_options)

    def _with_partners(self, env: Any) -> Any:
        if self.partners is None:
            return env
        return among_partners(env, self.seat, self.partners, self.partner_options, fresh=True)


def _lasting_repr(value: Any) -> str:
    """Without the address that a graph has in one process. Its content is known by a digest."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value))


def _full_name(name: str) -> str:
    """The full name of an env, a scenario or a suite."""
    names = [*list_envs(), *list_scenarios(), *SUITES]
    return newest("env, scenario or suite", name, names)

"""Trained models as ordinary policies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from norm_agents.choices import highest
from norm_agents.policy import Policy, Seating, describe, seat_policy
from norm_baselines.sb3 import checkpoint
from norm_envs import Description
from norm_envs.checks import flag
from norm_envs.description import Agents
from norm_envs.kernels.compiled import kernel
from norm_envs.kernels.streams import Seed, uniform


def load_policy(
    path: checkpoint.PathLike,
    env: Any,
    *,
    agents: Agents | None = None,
    seed: Seed = None,
    deterministic: bool = False,
) -> Any:
    """A checkpoint as a policy: on dicts for a `ParallelEnv`, on arrays for a vector env.

    It is built from the weights alone, so the file can run no code.

    Args:
        path: A checkpoint, or the folder of a training run.
        env: An env of this suite, or its `description`.
        agents: The seats to play, by name or number. All by default.
        seed: Copy `i` gets `seed + i`, or `seed[i]` of a sequence.
        deterministic: Play the most likely action, as DQN always does, instead of drawing one.
    """
    own, file = describe(env), checkpoint.checkpoint_file(path).resolve()
    own = own if agents is None else own.select(agents)
    status, metadata = file.stat(), checkpoint.read_metadata(path)
    inputs = checkpoint.check_fit(path, metadata, own)
    sizes = len(inputs), int(own.action_space.n)
    form = {
        "networks": checkpoint.load_networks(file, sizes, status.st_mtime_ns, status.st_size),
        "seats": metadata["seats"],
        "inputs": inputs if len(inputs) < len(own.observation_space.low) else None,
        "deterministic": flag("deterministic", deterministic) or metadata["algorithm"] == "dqn",
    }
    return seat_policy(Trained, env, None if agents is None else own.agents, seed, **form)


class Trained(Policy[Description]):
    """Feeds each seat's own observation to a network, and draws from the seat's own stream.

    It learns nothing. A recurrent network's memory lasts for an episode.

    Args:
        networks: From observations to a logit or Q-value for each action.
        seats: The seat of each network, or None if one network plays all.
        inputs: The places in an observation that the networks read, if not all.
        deterministic: Play the action with the highest output.
    """

    def __init__(
        self,
        seating: Seating,
        *,
        networks: Sequence[torch.nn.Module],
        seats: list[int] | None = None,
        inputs: np.ndarray | None = None,
        deterministic: bool,
    ) -> None:
        super().__init__(seating)
        if seats is not None:
            networks = [networks[seats.index(seat)] for seat in self.description.seats]
        self._networks, self._deterministic = networks, deterministic
        self._outputs = np.zeros((*self.shape, self.description.action_space.n), np.float32)
        self._memory = np.zeros((*self.shape, getattr(networks[0], "memory_size", 0)), np.float32)
        self._inputs = inputs

    def choose(self, observations: np.ndarray) -> np.ndarray:
        if self._memory.size:
            self._memory[self.description.begins(observations)] = 0
        seen = observations if self._inputs is None else observations[..., self._inputs]
        for index, network in enumerate(self._networks):
            seats = np.s_[:] if len(self._networks) == 1 else np.s_[:, index : index + 1]
            self._feed(network, seen[seats], self._memory[seats], self._outputs[seats])
        if self._deterministic:
            return self.greedy()
        actions = np.empty(len(self.streams), np.int64)
        _draw_from_softmax(self._outputs.reshape(len(actions), -1), self.streams, actions)
        return actions.reshape(self.shape)

    def forget(self, copies: np.ndarray) -> None:
        self._outputs[copies], self._memory[copies] = 0, 0

    def greedy(self) -> np.ndarray:
        """The actions that were most likely when it last acted."""
        return self._outputs.argmax(axis=2)

    @torch.no_grad()
    def _feed(self, network: Any, seen: np.ndarray, memory: np.ndarray, out: np.ndarray) -> None:
        """A network takes one batch axis, and a policy has two."""
        rows = torch.tensor(seen).flatten(0, 1)
        if memory.size:
            outputs, kept = network(rows, torch.tensor(memory).flatten(0, 1))
            memory[:] = kept.reshape(memory.shape).numpy()
        else:
            outputs = network(rows)
        out[:] = outputs.reshape(out.shape).numpy()


@kernel
def _draw_from_softmax(logits: np.ndarray, streams: np.ndarray, actions: np.ndarray) -> None:
    for agent, own in enumerate(logits):
        peak, total = highest(own), 0.0
        for logit in own:
            total += np.exp(logit - peak)
        action, left = 0, uniform(streams, agent) * total - np.exp(own[0] - peak)
        while left >= 0 and action < len(own) - 1:
            action += 1
            left -= np.exp(own[action] - peak)
        actions[agent] = action

"""sb3-contrib's recurrent PPO, made quick for many rows of short episodes on a CPU."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sb3_contrib
import torch
from gymnasium.spaces import Box
from sb3_contrib.common.recurrent.buffers import RecurrentRolloutBuffer
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.common.recurrent.type_aliases import RecurrentRolloutBufferSamples, RNNStates
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

LEAST_SPREAD = 0.5


class Encoder(BaseFeaturesExtractor):
    """A layer before the LSTM, which can then be given such products as role and action."""

    def __init__(self, space: Box, size: int) -> None:
        super().__init__(space, size)
        self.layer = torch.nn.Linear(space.shape[0], size)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return self.layer(observations).relu()


class LstmPolicy(RecurrentActorCriticPolicy):
    """An encoder and one LSTM, which both the actor and the critic train."""

    def __init__(self, *spaces: Any, lstm_hidden_size: int, **options: Any) -> None:
        options |= {
            "features_extractor_class": Encoder,
            "features_extractor_kwargs": {"size": lstm_hidden_size},
            "lstm_hidden_size": lstm_hidden_size,
            "shared_lstm": True,
            "enable_critic_lstm": False,
            "activation_fn": torch.nn.ReLU,
        }
        super().__init__(*spaces, **options)

    @staticmethod
    def _process_sequence(features: Any, states: Any, starts: Any, lstm: Any) -> tuple[Any, Any]:
        """An episode starts only where a sequence does, so one fused call serves all its steps."""
        sequences = states[0].shape[1]
        kept = 1 - starts.reshape(sequences, -1)[:, :1]
        steps = features.reshape(sequences, -1, lstm.input_size).swapaxes(0, 1)
        outputs, states = lstm(steps, (states[0] * kept, states[1] * kept))
        return outputs.swapaxes(0, 1).flatten(0, 1), states

    def evaluate_actions(self, obs: Any, actions: Any, states: Any, starts: Any) -> Any:  # type: ignore[override]
        """The base class would keep the critic's gradient out of a shared LSTM."""
        features = self.extract_features(obs)
        memory, _ = self._process_sequence(features, states.pi, starts, self.lstm_actor)
        actor, critic = self.mlp_extractor(memory)
        distribution = self._get_action_dist_from_latent(actor)
        return self.value_net(critic), distribution.log_prob(actions), distribution.entropy()


class Sequences(RecurrentRolloutBuffer):
    """Its minibatches mix rows. The base class's hold neighbouring ones, and so one scenario."""

    def reset(self) -> None:
        RolloutBuffer.reset(self)
        self._states: list[torch.Tensor] = []

    def add(self, *step: Any, lstm_states: RNNStates, **more: Any) -> None:  # type: ignore[override]
        self._states.append(torch.cat(lstm_states.pi))
        RolloutBuffer.add(self, *step, **more)

    def get(self, batch_size: int | None = None) -> Iterator[RecurrentRolloutBufferSamples]:  # type: ignore[override]
        begins = self.episode_starts.T > 0
        begins[:, 0] = True
        rows, firsts = np.nonzero(begins)
        lengths = np.diff(np.flatnonzero(begins), append=begins.size)
        # Sequences of like length go together, so that little is padding.
        order = np.lexsort((np.random.random(len(rows)), lengths))  # noqa: NPY002 (SB3 seeds it)
        batches = max(begins.size // (batch_size or begins.size), 1)
        numbers = (lengths[order].cumsum() - 1) * batches // begins.size
        for number in np.random.permutation(np.unique(numbers)):  # noqa: NPY002
            chosen = order[numbers == number]
            yield self._padded(rows[chosen], firsts[chosen], lengths[chosen])

    def _padded(self, rows: np.ndarray, firsts: np.ndarray, lengths: np.ndarray) -> Any:
        offsets = np.arange(lengths.max())
        steps = np.minimum(firsts[:, None] + offsets, self.buffer_size - 1)

        def of(table: np.ndarray) -> torch.Tensor:
            return torch.from_numpy(table[steps, rows[:, None]]).flatten(0, 1)

        starts = [self._states[first][:, row] for first, row in zip(firsts, rows, strict=True)]
        states: Any = torch.stack(starts, dim=1).chunk(2)
        tables = self.observations, self.actions, self.values, self.log_probs, self.advantages
        mask = torch.from_numpy(offsets < lengths[:, None]).flatten()
        rest = RNNStates(states, states), of(self.episode_starts), mask
        return RecurrentRolloutBufferSamples._make([*map(of, (*tables, self.returns)), *rest])


class RecurrentPPO(sb3_contrib.RecurrentPPO):
    """With memory it can count the rounds, so it takes a truncation for the end that it is."""

    policy_aliases: Any = {"MlpPolicy": LstmPolicy}  # type: ignore[misc]  # noqa: RUF012

    def _setup_model(self) -> None:
        super()._setup_model()
        spaces = self.n_steps, self.observation_space, self.action_space, (0, 0, 0, 0), self.device
        self.rollout_buffer = Sequences(*spaces, self.gae_lambda, self.gamma, self.n_envs)

    def train(self) -> None:
        """`vf_coef` is divided by the returns' standard deviation, so that it suits any scale."""
        given = self.vf_coef
        self.vf_coef = given / max(float(self.rollout_buffer.returns.std()), LEAST_SPREAD)
        super().train()
        self.vf_coef = given

    def _update_info_buffer(self, infos: list[dict[str, Any]], dones: Any = None) -> None:
        """The one place that sees a step's infos before they are read for truncations."""
        for row in np.flatnonzero(dones):
            infos[row]["TimeLimit.truncated"] = False

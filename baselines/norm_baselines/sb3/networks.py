"""Networks from observations to logits or Q-values: a model's own, or rebuilt from its file."""

import io
import itertools
import json
import zipfile
from typing import Any

import numpy as np
import torch
from stable_baselines3.dqn.policies import DQNPolicy

from norm_baselines.sb3.tensors import read_tensors
from norm_envs import InputError

ACTIVATIONS = (
    *("CELU", "ELU", "GELU", "Hardsigmoid", "Hardswish", "Hardtanh", "Identity", "LeakyReLU"),
    *("LogSigmoid", "Mish", "ReLU", "ReLU6", "SELU", "SiLU", "Sigmoid", "Softplus", "Softsign"),
    *("Tanh", "Tanhshrink"),
)
# Beside each pickle, SB3 writes a class as the text of `str`.
_ACTIVATIONS = {str(cls := getattr(torch.nn, name)): cls for name in ACTIVATIONS}
_FLATTEN = "<class 'stable_baselines3.common.torch_layers.FlattenExtractor'>"
_ACTOR_CRITIC, _Q = "stable_baselines3.common.policies", "stable_baselines3.dqn.policies"
_LSTM = "norm_baselines.sb3.recurrent"


class NeedsCodeError(Exception):
    """Weights and text do not say what a network computes. The message names the part."""


class Remembering(torch.nn.Module):
    """An LSTM between two stacks of layers. Its caller keeps the memory: (row, `memory_size`)."""

    def __init__(
        self, before: torch.nn.Module, lstm: torch.nn.LSTM, after: torch.nn.Module
    ) -> None:
        super().__init__()
        self.before, self.lstm, self.after = before, lstm, after
        self.memory_size = 2 * lstm.hidden_size

    def forward(self, observations: torch.Tensor, memory: torch.Tensor) -> tuple[Any, torch.Tensor]:
        states = [part.contiguous() for part in memory[None].chunk(2, dim=2)]
        outputs, states = self.lstm(self.before(observations)[None], states)
        return self.after(outputs[0]), torch.cat(states, dim=2)[0]


def model_network(model: Any) -> torch.nn.Module:
    """What chooses a live model's actions."""
    if not hasattr(policy := model.policy, "lstm_actor"):
        return _ModelNetwork(model)
    if policy.lstm_actor.num_layers > 1:
        raise InputError("A recurrent model plays only with one LSTM layer.")
    after = torch.nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net)
    return Remembering(policy.pi_features_extractor, policy.lstm_actor, after)


class _ModelNetwork(torch.nn.Module):
    """A live model's log-probabilities or Q-values, whatever its layers."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.policy = model.policy

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        self.policy.set_training_mode(False)
        observations = observations.to(self.policy.device)
        if isinstance(self.policy, DQNPolicy):
            return self.policy.q_net(observations).cpu()
        return self.policy.get_distribution(observations).distribution.logits.cpu()


def read_network(saved: io.BytesIO, inputs: int, outputs: int) -> torch.nn.Module:
    """The network in a file of SB3's `save`, from its weights and its readable text alone."""
    with zipfile.ZipFile(saved) as archive:
        data, weights = json.loads(archive.read("data")), archive.read("policy.pth")
    module, options = data["policy_class"]["__module__"], data["policy_kwargs"]
    if module not in (_ACTOR_CRITIC, _Q, _LSTM):
        raise NeedsCodeError(f"a policy class from {module}")
    if (extractor := options.get("features_extractor_class", _FLATTEN)) != _FLATTEN:
        raise NeedsCodeError(f"the features extractor {extractor}")
    activation = options.get(
        "activation_fn", str(torch.nn.Tanh if module == _ACTOR_CRITIC else torch.nn.ReLU)
    )
    if activation not in _ACTIVATIONS:
        raise NeedsCodeError(f"the activation {activation}")

    tensors, kind = read_tensors(weights), _ACTIVATIONS[activation]
    if not all(np.isfinite(tensor).all() for tensor in tensors.values()):
        raise ValueError("some of its weights are not finite")
    with torch.random.fork_rng(devices=[]):  # The first weights would use the caller's generator.
        if module == _LSTM:
            before = _stack(tensors, ["features_extractor.layer"], torch.nn.ReLU, inputs)
            inputs = before[0].out_features
            lstm = _filled(
                torch.nn.LSTM(inputs, inputs, dtype=torch.float32), tensors, "lstm_actor"
            )
        after = _stack(tensors, _linear_layers(tensors, module), kind, inputs)[:-1]
    if not after or after[-1].out_features != outputs:
        raise ValueError("its network lacks an output for each action")
    return Remembering(before, lstm, after) if module == _LSTM else after


def _stack(tensors: dict[str, np.ndarray], names: list[str], activation: Any, inputs: int) -> Any:
    """The linear layers of these names, each followed by the activation."""
    stack = torch.nn.Sequential()
    for name in names:
        layer = torch.nn.Linear(inputs, inputs := len(tensors[f"{name}.bias"]), dtype=torch.float32)
        stack.extend([_filled(layer, tensors, name), activation()])
    return stack


def _linear_layers(tensors: dict[str, np.ndarray], module: str) -> list[str]:
    """In SB3's sequences, an activation stands between each two."""
    stem, last = (
        ("q_net.q_net", []) if module == _Q else ("mlp_extractor.policy_net", ["action_net"])
    )
    names = (f"{stem}.{place}" for place in itertools.count(0, 2))
    return [*itertools.takewhile(lambda name: f"{name}.weight" in tensors, names), *last]


def _filled(layer: Any, tensors: dict[str, np.ndarray], name: str) -> Any:
    stored = {part: torch.from_numpy(tensors[f"{name}.{part}"]) for part in layer.state_dict()}
    if any(stored[part].shape != blank.shape for part, blank in layer.state_dict().items()):
        raise ValueError(f"the layer {name} does not fit what it is given")
    layer.load_state_dict(stored)
    return layer

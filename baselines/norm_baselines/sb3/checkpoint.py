"""Checkpoints: one zip file, with plain metadata beside SB3's own files.

`metadata.json` says what the models observe and do. `model_0.zip`, ... are what SB3's `save`
writes. `replay_0.pkl`, ... let DQN resume. Only `load_models` unpickles them.
"""

import functools
import io
import json
import os
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.vec_env import VecEnv

from norm_baselines.sb3.algorithms import ALGORITHMS
from norm_baselines.sb3.networks import NeedsCodeError, read_network
from norm_envs import Description, InputError, list_envs

FORMAT, VERSION = "norm-envs-sb3", 1
FILE_NAME = "checkpoint.zip"
_KEYS = {"algorithm": str, "env_id": str, "spaces": dict, "seats": list | None, "training": dict}

PathLike = str | os.PathLike[str]


def pack_checkpoint(
    models: Sequence[Any],
    description: Description,
    seats: list[int] | None,
    training: dict[str, Any],
) -> bytes:
    """A checkpoint's content. `seats` has a seat for each model, or is None if one plays all."""
    algorithm = next((name for name, cls in ALGORITHMS.items() if isinstance(models[0], cls)), None)
    if algorithm is None:
        kind = type(models[0]).__name__
        raise InputError(f"A checkpoint holds PPO, A2C, DQN or our recurrent PPO, not {kind}.")
    metadata = {
        "format": FORMAT,
        "version": VERSION,
        "algorithm": algorithm,
        "env_id": description.env_id,
        "spaces": _spaces(description),
        "seats": seats,
        "training": training,
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("metadata.json", json.dumps(metadata, indent=1))
        for index, model in enumerate(models):
            model.save(saved := io.BytesIO())
            archive.writestr(f"model_{index}.zip", saved.getvalue())
            if training and algorithm == "dqn":
                model.save_replay_buffer(saved := io.BytesIO())
                archive.writestr(f"replay_{index}.pkl", saved.getvalue())
    return content.getvalue()


def checkpoint_file(path: PathLike) -> Path:
    """The checkpoint itself, given it or the folder of a training run."""
    file = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
    if not file.is_file():
        raise InputError(f"There is no checkpoint at {file}.")
    return file


def read_metadata(path: PathLike) -> dict[str, Any]:
    """What a checkpoint says of itself. Nothing is unpickled."""
    file = checkpoint_file(path)
    try:
        with zipfile.ZipFile(file) as archive:
            metadata = json.loads(archive.read("metadata.json"))
    except (zipfile.BadZipFile, KeyError, ValueError):
        metadata = None
    if not isinstance(metadata, dict) or metadata.get("format") != FORMAT:
        raise InputError(
            f"{file} is not a checkpoint of `norm-envs train` or norm_baselines.sb3.save_policy."
        )
    if (version := metadata.get("version")) != VERSION:
        raise InputError(f"{file} has format version {version}, and this release reads {VERSION}.")
    for key, kind in _KEYS.items():
        if not isinstance(metadata.get(key, ...), kind):
            raise InputError(f"{file} is damaged: its metadata has no valid {key!r}.")
    for key, known in (("algorithm", ALGORITHMS), ("env_id", list_envs())):
        if metadata[key] not in known:
            raise InputError(f"{file} was made with {metadata[key]}, which this release lacks.")
    return metadata


def check_fit(path: PathLike, metadata: dict[str, Any], description: Description) -> np.ndarray:
    """The places in an observation that the models read. Seats that lack any are refused."""
    trained, given = metadata["spaces"], _spaces(description)
    if key := next((key for key in trained if trained[key] != given.get(key)), None):
        raise InputError(
            f"{path} was trained on {metadata['env_id']} and does not fit this "
            f"{description.env_id}: {key} is {trained[key]} there and "
            f"{given.get(key, 'absent')} here."
        )
    seats = metadata["seats"]
    if seats is not None and (others := set(description.seats.tolist()) - set(seats)):
        raise InputError(
            f"{path} holds independent learners for {len(seats)} seats, "
            f"and none for agent_{min(others)}."
        )
    fields = description.observation_fields
    return np.r_[tuple(part for name, part in fields.items() if _size_of(name) in trained) or []]


@functools.lru_cache(maxsize=32)
def load_networks(file: Path, sizes: tuple[int, int], *stamp: int) -> list[torch.nn.Module]:
    """The networks that choose a checkpoint's actions, in seat order. It runs no code.

    An evaluation makes a policy for each seat and episode. While `stamp` stays, they share a load.
    """
    models = list(_members(file, "model_{}.zip"))
    try:
        return [read_network(saved, *sizes) for saved in models]
    except NeedsCodeError as part:
        raise InputError(
            f"{file} cannot be played from its weights alone, since it needs code: {part}. If you "
            "trust its author, play model_policy(load_models(path)[0], env) of norm_baselines.sb3."
        ) from None
    except (zipfile.BadZipFile, AttributeError, KeyError, TypeError, ValueError) as cause:
        raise InputError(f"{file} is damaged: {cause}.") from None


def load_models(path: PathLike, envs: Sequence[VecEnv] | None = None) -> list[Any]:
    """A checkpoint's SB3 models, in seat order. This unpickles: load only files you trust.

    With an env for each model, they are ready to go on learning.
    """
    metadata, file = read_metadata(path), checkpoint_file(path)
    cls = ALGORITHMS[metadata["algorithm"]]
    models = [  # With its saved seed, loading would reseed the caller's global generators.
        cls.load(saved, envs[index] if envs else None, "cpu", seed=None)
        for index, saved in enumerate(_members(file, "model_{}.zip"))
    ]
    if envs and metadata["training"] and metadata["algorithm"] == "dqn":
        for model, saved in zip(models, _members(file, "replay_{}.pkl"), strict=True):
            model.load_replay_buffer(saved)
    return models


def _members(file: Path, pattern: str) -> Iterator[io.BytesIO]:
    """One kind of file of each model."""
    with zipfile.ZipFile(file) as archive:
        for name in map(pattern.format, range(len(read_metadata(file)["seats"] or [0]))):
            try:
                yield io.BytesIO(archive.read(name))
            except (zipfile.BadZipFile, KeyError):
                raise InputError(f"{file} is damaged: cannot read its {name}.") from None


def _spaces(description: Description) -> dict[str, Any]:
    fields = description.observation_fields
    return {
        "the family": description.family,
        "the number of actions": int(description.action_space.n),
        **{_size_of(name): part.stop - part.start for name, part in fields.items()},
    }


def _size_of(field: str) -> str:
    return f"the size of the field {field}"

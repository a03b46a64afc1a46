"""A training run: learning, scoring, checkpoints and resuming."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from norm_agents.policy import seat_policy
from norm_baselines.files import claim_folder, write_atomically
from norm_baselines.runner import run_seeds
from norm_baselines.sb3 import algorithms, checkpoint
from norm_baselines.sb3.curves import score, write_curve
from norm_baselines.sb3.independent import SeatRows, learn_together
from norm_baselines.sb3.networks import model_network
from norm_baselines.sb3.policy import Trained
from norm_baselines.sb3.settings import Settings
from norm_baselines.sb3.vec_env import SB3VecEnv
from norm_envs import InputError
from norm_envs.checks import integer

Row = dict[str, Any]


def train(
    settings: Settings,
    out: checkpoint.PathLike,
    steps: int,
    *,
    resume: bool = False,
    checkpoints: int = 10,
    episodes: int | None = None,
    threads: int = 1,
    on_start: Callable[[int], None] = lambda updates: None,
    on_progress: Callable[[int], None] = lambda steps: None,
    on_score: Callable[[Row], None] = lambda row: None,
) -> pd.DataFrame:
    """Train, and keep `checkpoint.zip`, `curve.csv` and `curve.png` up to date in a folder.

    Args:
        settings: What to train.
        out: An empty or new folder or, to resume, that of a run with the same settings and inputs.
        steps: Agent steps for each model, earlier ones included. Rounded up to a whole rollout.
        resume: Go on from the folder's checkpoint, or begin if it has none yet. Unless the run is
            finished, this unpickles the checkpoint: resume only runs that you trust.
        checkpoints: How many times to score and save on the way.
        episodes: Episodes for each score. By default 512 agents' worth.
        threads: Sets torch's number of threads. Small networks are quickest on one.
        on_start: Gets the number of updates in the whole run, if any are left to make.
        on_progress: Gets the steps taken so far.
        on_score: Gets each new row of the curve.

    Returns:
        The learning curve, scored without shaping.
    """
    interval = integer("steps", steps, 1) / integer("checkpoints", checkpoints, 1)
    episodes = None if episodes is None else integer("episodes", episodes, 1, 100_000)
    torch.set_num_threads(integer("threads", threads, 1, 1024))
    run = _Run(settings, Path(out), episodes, on_score)
    algorithms.check_run(settings.algorithm, run.options, run.learners_envs[0], steps)
    with claim_folder(run.out, "training", lambda: run.take_over(resume)):
        if run.curve and run.curve[-1]["agent_steps"] >= steps:
            # A killed run may have written its last checkpoint and not its curve.
            write_curve(run.out, pd.DataFrame(run.curve), settings.title)
        else:
            on_start(algorithms.count_updates(run.options, run.learners_envs[0], steps))
            run.begin()
            run.learn(steps, _Reporter(run, interval, on_progress))
            run.save()
    return pd.DataFrame(run.curve)


class _Run:
    """The models of a folder, with their envs and their curve so far."""

    def __init__(
        self, settings: Settings, out: Path, episodes: int | None, on_score: Callable[[Row], None]
    ) -> None:
        self.settings, self.out, self.on_score = settings, out, on_score
        self.options = algorithms.hyperparameters(settings.algorithm, settings.algorithm_options)
        self.scoring_envs = settings.scoring_envs(episodes)
        self.env = SB3VecEnv(*settings.training_envs())
        self.inputs = settings.input_digests(self.env.envs)
        self.description = self.env.envs[0].description
        self.seats = self.description.seats.tolist() if settings.setup == "independent" else None
        count = len(self.seats or ())
        self.views = [SeatRows(self.env, column, count) for column in range(count)]
        self.learners_envs: list[Any] = self.views or [self.env]
        self.curve: list[Row] = []

    def take_over(self, resume: bool) -> list[Path]:
        """Take up the curve of the folder's run, if it has one. The folder is then this run's."""
        out, self.curve = self.out, []
        if not (out / checkpoint.FILE_NAME).exists():
            return []
        if not resume:
            raise InputError(
                f"{out} holds a run already. Go on with --resume, or choose a new folder."
            )
        metadata = checkpoint.read_metadata(out)
        self._check_same_run(metadata["training"])
        checkpoint.check_fit(out, metadata, self.description)
        self.curve = metadata["training"]["curve"]
        return [out]

    def begin(self) -> None:
        """Load the folder's models, or make and save new ones."""
        if self.curve:
            self.models = checkpoint.load_models(self.out, self.learners_envs)
            return
        algorithm = self.settings.algorithm
        self.models = [
            algorithms.new_model(algorithm, self.options, env, self._seed("model", index))
            for index, env in enumerate(self.learners_envs)
        ]
        self.save()

    @property
    def steps(self) -> int:
        return self.models[-1].num_timesteps

    def learn(self, steps: int, reporter: BaseCallback) -> None:
        """The last model reports: by its turn, the others have made the same update."""
        learners, before, left = [], self._weights(), steps - self.steps
        for model in self.models:
            algorithms.set_schedule(model, self.options, steps)
            model.set_logger(Logger(None, []))
            model.set_random_seed(self._seed("from step", self.steps))
            callback = reporter if model is self.models[-1] else None
            learn = functools.partial(model.learn, left, callback, None, reset_num_timesteps=False)
            learners.append(learn)
        if self.views:
            learn_together(self.env, self.views, learners)
        else:
            learners[0]()
        if np.array_equal(self._weights(), before):
            raise InputError("Training changed no weight. Check the hyperparameters.")

    def save(self) -> None:
        """Score the models, and write the checkpoint and the curve."""
        if not np.isfinite(self._weights()).all():
            raise InputError(
                f"Training diverged, and {self.out} keeps its last sound checkpoint. "
                "Lower learning_rate."
            )
        seed = self._seed("score")
        form = {
            "networks": [model_network(model) for model in self.models],
            "seats": self.seats,
            "deterministic": self.settings.algorithm == "dqn",
        }
        for env in self.scoring_envs:
            scores = score(env, seat_policy(Trained, env.description, None, seed, **form), seed)
            labels = {"env": env.metadata["name"], "setup": self.settings.setup}
            self.curve.append({"agent_steps": self.steps, **labels, **scores})
            self.on_score(self.curve[-1])
        training = {"settings": self.settings.record(), "inputs": self.inputs, "curve": self.curve}
        content = checkpoint.pack_checkpoint(self.models, self.description, self.seats, training)
        write_atomically(self.out / checkpoint.FILE_NAME, content)
        write_curve(self.out, pd.DataFrame(self.curve), self.settings.title)

    def _check_same_run(self, training: dict[str, Any]) -> None:
        run = f"The run in {self.out}"
        if not {"settings", "curve"} <= training.keys():
            raise InputError(f"The checkpoint in {self.out} is not of a run that can be resumed.")
        for name, value in self.settings.record().items():
            if (earlier := training["settings"].get(name)) != value:
                raise InputError(f"{run} has {name} {earlier!r}, not {value!r}.")
        if {row["env"] for row in training["curve"]} != set(self.settings.names):
            raise InputError(f"{run} was trained on other scenarios than the suite has now.")
        for name, content in training.get("inputs", {}).items():  # Release 0.1.0 stored none.
            if self.inputs.get(name) != content:
                raise InputError(
                    f"{run} was trained on another {name}. Restore it, or choose a new folder."
                )

    def _weights(self) -> np.ndarray:
        return np.array([model.policy.parameters_to_vector() for model in self.models])

    def _seed(self, *purpose: object) -> int:
        return run_seeds(self.settings.seed, 1, *purpose)[0] % 2**32


class _Reporter(BaseCallback):
    """Saves between an update and the next rollout, once in every `interval` steps."""

    def __init__(self, run: _Run, interval: float, on_progress: Callable[[int], None]) -> None:
        super().__init__()
        self.run, self.interval, self.on_progress = run, interval, on_progress

    def _on_rollout_start(self) -> None:
        if self.run.steps // self.interval > self.run.curve[-1]["agent_steps"] // self.interval:
            self.run.save()

    def _on_step(self) -> bool:
        self.on_progress(self.run.steps)
        return True

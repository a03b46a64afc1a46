"""Tune some well-known simple rules on the network suite's training split, and then test them."""

import numpy as np

from norm_agents import load_factory
from norm_agents.policy import Policy
from norm_baselines import evaluate


class Rule(Policy):
    """Plays the action with its highest score, in both roles."""

    def __init__(self, seating, *, level=0.5):
        super().__init__(seating)
        self.level, self.scores = level, self.uniform(3) / 100

    def choose(self, observations):
        slots = observations[..., self.description.observation_fields["neighbors"]]
        played, _, payoffs, *actions = np.moveaxis(slots.reshape(*self.shape, -1, 6), -1, 0)
        self.update(np.stack(actions, axis=-1), payoffs.sum(axis=2) / played.sum(axis=2).clip(1))
        return self.scores.argmax(axis=2) * 4


class FadingTally(Rule):
    def update(self, actions, reward):
        self.scores = self.level * self.scores + actions.sum(axis=2)


class FollowOneNeighbour(Rule):
    def update(self, actions, reward):
        self.scores = self.level * self.scores + actions[:, :, 0]


class WinStayLoseShift(Rule):
    def update(self, actions, reward):
        self.scores = np.where(reward[..., None] > self.level, self.scores, self.uniform(3))


def mean_score(policy, split, runs):
    result = evaluate(policy, "network", split=split, runs=runs, episodes=64)
    return result.summary["mean"].item()


if __name__ == "__main__":
    for rule, option, values in [
        (FadingTally, "level", (0.1, 0.5, 0.8)),
        (FollowOneNeighbour, "level", (0.1, 0.5, 0.8)),
        (WinStayLoseShift, "level", (-0.4, 0.0, 0.4)),
        ("myopic", "inertia", (0.0, 0.15, 0.5)),
    ]:
        settings = [load_factory(rule, **{option: value}) for value in values]
        best = max(settings, key=lambda setting: mean_score(setting, "train", 2))
        print(f"{best.name} {best.params}: {mean_score(best, 'test', 5):.2f}")

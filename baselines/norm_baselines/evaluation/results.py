"""What an evaluation found, as tables and as files."""

import dataclasses
import functools
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from norm_baselines.evaluation import output
from norm_baselines.intervals import columns, mean_interval, over_scenarios
from norm_baselines.scenarios import Scenario

REFERENCE_FILE = Path(__file__).with_name("leaderboard.json")
MEASURES = ("focal_return", "partner_return", "success_rate")
ONE_CONTROLLER = " [one controller]"


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation:
    """A policy's results. Intervals cover 95%.

    Attributes:
        name: The policy's name.
        policies: The policy as it was given, or that of each run.
        options: Its keyword arguments.
        one_controller: Did one object of a user's play all focal seats?
        seed: The seed that all others derive from.
        scenarios: Those that were played.
        episodes: A row for each episode, with its run, the env's seed, its score, the returns
            and the kind of partner.
        curves: For each scenario and round, the focal seats' mean reward.
    """

    name: str
    policies: tuple[str, ...]
    options: Mapping[str, Any]
    one_controller: bool
    seed: int
    scenarios: tuple[Scenario, ...] = dataclasses.field(repr=False)
    episodes: pd.DataFrame = dataclasses.field(repr=False)
    curves: pd.DataFrame = dataclasses.field(repr=False)

    @property
    def label(self) -> str:
        """The name, with the mark for one controller."""
        return self.name + ONE_CONTROLLER * self.one_controller

    @property
    def suites(self) -> list[str]:
        """The suites that were played."""
        return self.episodes["suite"].unique().tolist()

    def of_scenarios(self, names: Sequence[str]) -> "Evaluation":
        """The part that belongs to some scenarios, by their full names."""
        kept = tuple(scenario for scenario in self.scenarios if scenario.name in names)
        episodes, curves = (t[t["scenario"].isin(names)] for t in (self.episodes, self.curves))
        return dataclasses.replace(self, scenarios=kept, episodes=episodes, curves=curves)

    @property
    def parts(self) -> dict[str, "Evaluation"]:
        """A part for each suite and split, since no figure may pool two.

        It goes by its suite's name. Beside test scenarios, the training ones are `SUITE_train`.
        """
        tested = {scenario.suite for scenario in self.scenarios if scenario.split == "test"}
        names: dict[str, list[str]] = {}
        for each in self.scenarios:
            beside = each.split == "train" and each.suite in tested
            names.setdefault(each.suite + "_train" * beside, []).append(each.name)
        return {key: self.of_scenarios(members) for key, members in names.items()}

    def matrix(self, suite: str | None = None, of: str = "score") -> pd.DataFrame:
        """Each run's mean, with the axes (run, scenario). That of a part is what rliable takes."""
        names = [scenario.name for scenario in self.scenarios if suite in (None, scenario.suite)]
        return self.episodes.groupby(["run", "scenario"])[of].mean().unstack()[names]

    @functools.cached_property
    def scores(self) -> pd.DataFrame:
        """By scenario: the score and its interval, mean returns and success rate, and anchors."""
        score, low, high = mean_interval(self.matrix())
        returns = {of: self.matrix(of=of).mean() for of in MEASURES}
        table = pd.DataFrame({"score": score, "low": low, "high": high, **returns})
        for fact in ("floor", "ceiling", "exact", "suite", "split", "skill"):
            table[fact] = [getattr(scenario, fact) for scenario in self.scenarios]
        return table

    @functools.cached_property
    def summary(self) -> pd.DataFrame:
        """By part: the mean and the interquartile mean, with their bootstrap intervals."""
        rows = {
            key: {**aggregate(part.matrix().to_numpy()), "split": part.scenarios[0].split}
            for key, part in self.parts.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("suite")

    @functools.cached_property
    def by_skill(self) -> pd.DataFrame:
        """For each suite, split and skill, the mean score of its scenarios."""
        rows = []
        for key, scores in self.scores.groupby(["suite", "split", "skill"], sort=False):
            rows.append([*key, *mean_interval(self.matrix()[scores.index].mean(axis=1))])
        return pd.DataFrame(rows, columns=["suite", "split", "skill", "score", "low", "high"])

    @functools.cached_property
    def by_partner(self) -> pd.DataFrame:
        """For each suite, split and kind of partner, the mean score of its episodes.

        Here each score is shifted, so that 1 is the scenario's ceiling with that kind alone.
        """
        ease = {each.name: each.ease for each in self.scenarios}
        keys = zip(self.episodes["scenario"], self.episodes["partner"], strict=True)
        scores = self.episodes["score"] - [ease[name].get(kind, 0) for name, kind in keys]
        groups = scores.groupby([self.episodes[name] for name in ("suite", "split", "partner")])
        rows = [[*key, *mean_interval(own), len(own)] for key, own in groups]
        names = ["suite", "split", "partner", "score", "low", "high", "episodes"]
        return pd.DataFrame(rows, columns=names)

    @functools.cached_property
    def comparison(self) -> pd.DataFrame:
        """This policy among the leaderboard's, on the same scenarios, best first in each part.

        `chance_to_beat` is the chance that a run of this policy beats one of that row's.
        """
        rows = []
        for part in self.parts.values():
            own, suite, split = part.matrix(), part.scenarios[0].suite, part.scenarios[0].split
            rivals = stored_matrices(read_reference(), suite, own.columns.tolist())
            rivals.pop(self.label, None)
            mine = {"policy": self.label, **aggregate(own.to_numpy()), "chance_to_beat": np.nan}
            table: list[dict[str, Any]] = [mine]
            for name, other in rivals.items():
                chance = chance_to_beat(own.to_numpy(), other)
                table.append({"policy": name, **aggregate(other), "chance_to_beat": chance})
            table.sort(key=lambda row: -row["mean"])
            rows += [{"suite": suite, **row, "split": split} for row in table]
        return pd.DataFrame(rows)

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the tables, plots and result files into a new or empty folder."""
        from norm_baselines.evaluation import figures

        files = {
            "scores.csv": self.scores.reset_index().assign(policy=self.label),
            "comparison.csv": self.comparison,
            "episodes.csv": self.episodes.assign(policy=self.label),
            "skills.csv": self.by_skill.assign(policy=self.label),
            "partners.csv": self.by_partner.assign(policy=self.label),
            "curves.csv": self.curves.assign(policy=self.label),
            "curves.png": figures.adaptation(self.curves, self.label),
            "scores.png": figures.by_scenario(self.scores, self.label),
            "comparison.png": figures.ranking(self.comparison, self.label),
        }
        manifest = {
            "policy": self.label,
            "policies": self.policies,
            "options": dict(self.options),
            "one_controller": self.one_controller,
            "seed": self.seed,
            "summary": self.summary.to_dict("index"),
            "scenarios": [each.record() for each in self.scenarios],
        }
        output.write_folder(Path(out), "evaluation", manifest, files | for_other_tools([self]))

    def __str__(self) -> str:
        tables = self.scores, self.comparison.set_index(["suite", "split", "policy"])
        texts = [table.to_string(float_format="{:.2f}".format, na_rep="") for table in tables]
        return "\n\n".join([self.label, *texts])


def aggregate(scores: np.ndarray) -> dict[str, float]:
    """The summary of a score matrix. `low` and `high` belong to the interquartile mean."""
    iqm, low, high = over_scenarios(scores, trim=0.25)
    return columns(mean=over_scenarios(scores)) | {"iqm": iqm, "low": low, "high": high}


def chance_to_beat(scores: np.ndarray, others: np.ndarray) -> float:
    """The chance that a run beats one of the other's on a random scenario. Ties count half."""
    return float((1 + np.sign(scores[:, None] - others)).mean() / 2)


def read_reference() -> dict[str, Any]:
    """The leaderboard that ships with this release."""
    return json.loads(REFERENCE_FILE.read_bytes())


def stored_matrices(
    leaderboard: Mapping[str, Any], suite: str, scenarios: Sequence[str], of: str = "score"
) -> dict[str, np.ndarray]:
    """The matrix (run, scenario) of each policy of a leaderboard that played all these."""
    return {
        name: np.array([entry[of][scenario] for scenario in scenarios], float).T
        for name, entry in leaderboard["suites"].get(suite, {}).items()
        if entry[of].keys() >= set(scenarios)
    }


def for_other_tools(evaluations: Sequence[Evaluation]) -> dict[str, Any]:
    """The files that rliable and marl-eval read, by name."""
    files: dict[str, Any] = {}
    nested: dict[str, Any] = {}  # part, scenario, policy, run, step, metric
    for evaluation in evaluations:
        label = evaluation.label.replace(",", ";")  # marl-eval refuses commas.
        for key, part in evaluation.parts.items():
            files.setdefault(f"rliable_{key}.npz", {})[label] = part.matrix().to_numpy()
            for (scenario, run), rows in part.episodes.groupby(["scenario", "run"], sort=False):
                metrics = {"score": rows["score"].tolist(), "return": rows["focal_return"].tolist()}
                runs = nested.setdefault(key, {}).setdefault(scenario, {}).setdefault(label, {})
                # marl-eval wants a learning curve too: it gets the one point that there is.
                runs[f"run_{run}"] = {
                    "step_0": {"step_count": 0, **metrics},
                    "absolute_metrics": metrics,
                }
    return files | {"marl_eval.json": json.dumps(nested)}

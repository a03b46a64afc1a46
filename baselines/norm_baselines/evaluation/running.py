"""Playing a policy through the scenarios."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from norm_agents import load_factory
from norm_agents.factory import PolicyFactory
from norm_agents.protocol import Spec
from norm_agents.registry import POLICIES
from norm_baselines.evaluation.output import check_free
from norm_baselines.evaluation.playing import play_scenario
from norm_baselines.evaluation.pooling import check_training_runs
from norm_baselines.evaluation.results import Evaluation, read_reference
from norm_baselines.scenarios import Scenario, get_scenario, make_vec_scenario, standard_scenarios
from norm_baselines.scenarios.catalogue import SCENARIOS
from norm_baselines.scenarios.record import SPLITS
from norm_baselines.scenarios.suites import SUITES
from norm_envs.checks import InputError, flag, integer, one_of, within_limit

RUNS, EPISODES = 8, 16
MAX_RUNS, MAX_EPISODES = 200, 100_000  # The second counts all runs of one scenario.


def evaluate(
    policy: Spec | Sequence[Spec],
    suite: str | None = None,
    *,
    scenarios: Sequence[str | Scenario] | None = None,
    split: str | None = None,
    runs: int | None = None,
    episodes: int = EPISODES,
    seed: int = 0,
    one_controller: bool = False,
    policy_options: Mapping[str, Any] | None = None,
    name: str | None = None,
    out: str | os.PathLike[str] | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Evaluation:
    """Score a policy on the benchmark.

    Args:
        policy: `factory(description, seed)`, or whatever else `load_factory` takes. A list holds
            one algorithm's checkpoints or factories from several training seeds: a run for each.
        suite: "network" or "grid". By default each one that the factory does not refuse with
            `NotImplementedError` or `InputError`.
        scenarios: Names or records, in place of `suite` and `split`, which never choose a
            registered scenario.
        split: "test" (the default), "train" or "all". No figure pools the two splits.
        runs: The rows of the score matrix: 8, or the length of a list of policies.
        episodes: The episodes of each scenario in each run.
        seed: The seed that all others derive from. Policies never get those of the envs.
        one_controller: Let one object play all focal seats. The result is marked.
        policy_options: Keyword arguments for the policy.
        name: The policy's name in tables and files. That of a leaderboard row gets a mark.
        out: A new or empty folder for the tables, plots and result files.
        on_progress: Gets the numbers of scenarios played and chosen.
    """
    sources: Any = policy if isinstance(policy, list | tuple) else [policy]
    factories = [load_factory(each, **(policy_options or {})) for each in sources]
    joined = flag("one_controller", one_controller)
    factories = [
        each.changed(seat_by_seat=True, one_controller=_is_one_controller(each, joined))
        for each in factories
    ]
    if not factories:
        raise InputError("The list of policies is empty.")
    if len(factories) > 1:
        check_training_runs(factories)
    if len(factories) > 1 and runs not in (None, len(factories)):
        raise InputError(f"Each of the {len(factories)} policies is one run, so leave out runs.")
    usual = len(factories) if len(factories) > 1 else RUNS
    runs = integer("runs", usual if runs is None else runs, 2, MAX_RUNS)
    within_limit("episodes of a scenario", runs * integer("episodes", episodes, 1), MAX_EPISODES)
    seed, chosen = integer("seed", seed), _chosen(factories, suite, scenarios, split)
    name = _name(factories, name)
    if out is not None:
        check_free(Path(out))

    tables: list[tuple[pd.DataFrame, pd.DataFrame]] = []
    for scenario in chosen:
        on_progress(len(tables), len(chosen))
        tables.append(play_scenario(scenario, factories, runs, episodes, seed))
    played, curves = (pd.concat(each, ignore_index=True) for each in zip(*tables, strict=True))
    result = Evaluation(
        name=name,
        policies=tuple(factory.name for factory in factories),
        options=factories[0].params,
        one_controller=any(factory.one_controller for factory in factories),
        seed=seed,
        scenarios=tuple(chosen),
        episodes=played,
        curves=curves,
    )
    if out is not None:
        result.save(out)
    return result


def _chosen(
    factories: list[PolicyFactory],
    suite: str | None,
    scenarios: Sequence[str | Scenario] | None,
    split: str | None,
) -> list[Scenario]:
    if scenarios is None:
        split = one_of("split", "test" if split is None else split, [*SPLITS, "all"])
        suites = _suites_played(factories[0]) if suite is None else [suite]
        only = None if split == "all" else split
        scenarios = [name for each in suites for name in standard_scenarios(each, only)]
    elif suite is not None or split is not None:
        raise InputError("Give scenarios by name, or a suite and split, not both.")
    if isinstance(scenarios, str) or not scenarios:
        raise InputError(f"Give scenarios as a list, such as ['newcomer'], not {scenarios!r}.")
    by_name: dict[str, Scenario] = {}
    for scenario in map(get_scenario, scenarios):
        name = scenario.name
        first = get_scenario(name) if name in SCENARIOS else by_name.get(name, scenario)
        # This computes the anchors that were not given, so that a refusal comes before any play.
        if (scenario is not first and scenario != first) or scenario.anchors != first.anchors:
            raise InputError(f"Another scenario is called {name}. Give this one a name of its own.")
        by_name[name] = scenario
    return list(by_name.values())


def _suites_played(factory: PolicyFactory) -> list[str]:
    refusals = {}
    for suite in SUITES:
        try:
            factory(make_vec_scenario(standard_scenarios(suite)[0]).description, 0)
        except (InputError, NotImplementedError) as refusal:
            refusals[suite] = str(refusal) or "Not implemented."
    if len(refusals) == len(SUITES):
        raise InputError(" ".join(dict.fromkeys(refusals.values())))
    return [suite for suite in SUITES if suite not in refusals]


def _is_one_controller(factory: PolicyFactory, asked: bool) -> bool:
    """Independent learners count too: they were trained together, and each knows its seat."""
    if factory.kind == "sb3":
        from norm_baselines.sb3.checkpoint import read_metadata

        return len(read_metadata(factory.source)["seats"] or ()) > 1
    return factory.one_controller or (asked and factory.is_users)


def _name(factories: list[PolicyFactory], given: str | None) -> str:
    """Only a reference policy with its defaults goes by the name of a leaderboard's row."""
    first = factories[0]
    own = first.name if len(factories) == 1 else f"{first.name} and {len(factories) - 1} more"
    own += "".join(f" {key}={value}" for key, value in first.params.items())
    if given is not None and not (str(given).strip() and str(given).isprintable()):
        raise InputError(f"The name must be one line of visible text, not {given!r}.")
    name = own if given is None else str(given)
    taken = set(POLICIES.built_in).union(*read_reference()["suites"].values())
    is_that_row = first.name in POLICIES.built_in and first.kind == "reference" and name == own
    return f"{name} (yours)" if name.strip() in taken and not is_that_row else name

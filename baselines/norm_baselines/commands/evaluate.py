"""`norm-envs evaluate`, and the three commands that a flag chooses in its place."""

from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from norm_baselines.evaluation import crossplay, leaderboard, running
from norm_baselines.scenarios import get_scenario, list_scenarios, load_scenarios
from norm_baselines.terminal import EnvOptions, PolicyOptions, parse_options, print_table, progress

Suite = Annotated[str | None, typer.Option(help="network or grid.")]
Split = Annotated[str | None, typer.Option(help="test, train or all.")]
ScenarioFile = Annotated[Path | None, typer.Option(help="A TOML file of your own scenarios.")]
Episodes = Annotated[int, typer.Option(help="For each run or pair.")]
Seed = Annotated[int, typer.Option(help="The seed that all others derive from.")]
Policies = Annotated[list[str], typer.Option(help="A name, module:factory or checkpoint.")]
OUT = typer.Option(help="A new folder for tables and plots.")


def command(
    policy: Policies,
    suite: Suite = None,
    split: Split = None,
    scenario: Annotated[list[str] | None, typer.Option(help="Only this one. Repeatable.")] = None,
    scenarios: ScenarioFile = None,
    runs: Annotated[
        int | None, typer.Option(help="Rows of the score matrix.", show_default=str(running.RUNS))
    ] = None,
    episodes: Episodes = running.EPISODES,
    seed: Seed = 0,
    one_controller: Annotated[
        bool, typer.Option("--one-controller", help="One object plays all seats. It is marked.")
    ] = False,
    name: Annotated[str | None, typer.Option(help="The policy's name in the results.")] = None,
    policy_option: PolicyOptions = None,
    out: Annotated[Path | None, OUT] = None,
) -> None:
    """Score a policy on the benchmark's scenarios, or on those of a file.

    By default it plays the test split of each suite that it can. Repeat --policy for training
    seeds. --list, --leaderboard and --cross-play ENV do other jobs, and each has its own --help.
    """
    loaded = None if scenarios is None else load_scenarios(scenarios)
    with progress("Scenarios") as report:
        result = running.evaluate(
            policy,
            suite,
            scenarios=scenario or loaded,
            split=split,
            runs=runs,
            episodes=episodes,
            seed=seed,
            one_controller=one_controller,
            policy_options=parse_options(policy_option),
            name=name,
            out=out,
            on_progress=report,
        )
    _print_frame(f"{result.label}: scores, with 95% intervals", result.scores.reset_index())
    _print_frame("By skill", result.by_skill)
    _print_frame("By kind of partner", result.by_partner)
    _print_frame("Means and interquartile means, beside the leaderboard's", result.comparison)
    _print_folder(out)


def show_scenarios(
    _: Annotated[bool, typer.Option("--list", hidden=True)],
    suite: Suite = None,
    split: Split = None,
    scenarios: ScenarioFile = None,
) -> None:
    """Show the scenarios."""
    if scenarios is not None:
        load_scenarios(scenarios)
    chosen = map(get_scenario, list_scenarios(suite, None if split == "all" else split))
    rows = [(each.name, each.suite, each.split, each.skill, each.summary) for each in chosen]
    print_table("Scenarios", ["name", "suite", "split", "skill", ""], rows)


def rank_baselines(
    _: Annotated[bool, typer.Option("--leaderboard", hidden=True)],
    out: Annotated[Path, OUT],
    training_steps: Annotated[
        int | None,
        typer.Option(help="For each SB3 model. 0 leaves them out.", show_default="each one's own"),
    ] = None,
    models: Annotated[Path | None, typer.Option(help="Keep and reuse those models here.")] = None,
    workers: Annotated[int | None, typer.Option(help="Processes.")] = None,
    episodes: Episodes = leaderboard.EPISODES,
    seed: Seed = 0,
) -> None:
    """Score all reference policies and SB3 baselines."""
    how: Any = {"training_steps": training_steps, "episodes": episodes, "seed": seed}
    print(leaderboard.make_leaderboard(out, models=models, workers=workers, **how))
    _print_folder(out)


def pair_policies(
    env: Annotated[str, typer.Option("--cross-play", metavar="ENV", help="An env or a scenario.")],
    policy: Policies,
    env_option: EnvOptions = None,
    episodes: Episodes = crossplay.EPISODES,
    seed: Seed = 0,
    out: Annotated[Path | None, OUT] = None,
) -> None:
    """Play every ordered pair of two or more policies."""
    with progress("Pairs") as report:
        pairs = crossplay.cross_play(
            policy,
            env,
            env_options=parse_options(env_option),
            episodes=episodes,
            seed=seed,
            out=out,
            on_progress=report,
        )
    matrix = pairs.matrix.rename_axis("").reset_index()
    _print_frame(f"Row policies' returns on {pairs.env_id}", matrix)
    print(f"Self-play less cross-play: {pairs.gap:.3g}")
    _print_folder(out)


BY_FLAG = {"--list": show_scenarios, "--leaderboard": rank_baselines, "--cross-play": pair_policies}


def _print_folder(out: Path | None) -> None:
    if out is not None:
        print(f"The results are in {out}.")


def _print_frame(title: str, frame: pd.DataFrame) -> None:
    def cell(value: Any) -> Any:
        return "" if pd.isna(value) else f"{value:.2f}" if isinstance(value, float) else value

    print_table(title, list(frame), (map(cell, row) for row in frame.itertuples(index=False)))  # type: ignore[misc]

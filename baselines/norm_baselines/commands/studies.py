"""`norm-envs sweep`, `experiment` and `reproduce`, which play many runs into a folder."""

from pathlib import Path
from typing import Annotated

import typer

from norm_baselines.studies import STUDIES, Settings
from norm_baselines.sweep import read_plan
from norm_baselines.sweep.running import run_and_report
from norm_envs.checks import one_of

PAPERS = ("hao2015", "ho2016")

Out = Annotated[Path, typer.Option(help="A new or empty folder, or this run's own, to resume.")]
Workers = Annotated[int | None, typer.Option(help="Local processes.", show_default="all cores")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
]
Quick = Annotated[bool, typer.Option("--quick", help="A rough result in seconds.")]
Seed = Annotated[int, typer.Option(help="The seed that the runs' seeds derive from.")]
Runs = Annotated[int | None, typer.Option("--runs", "--seeds", help="Runs of each condition.")]
Only = Annotated[list[str] | None, typer.Option(help="A table or baseline to run. Repeatable.")]


def sweep(
    file: Annotated[Path, typer.Argument(metavar="FILE.toml", help="The sweep file.")],
    out: Out,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Play every combination of a file's envs, options, policies and seeds into results.csv."""
    run_and_report(read_plan(file), out, workers, scheduler)


def experiment(
    name: Annotated[str, typer.Argument(metavar="NAME", help=", ".join(STUDIES))],
    out: Out,
    quick: Quick = False,
    seed: Seed = 0,
    runs: Runs = None,
    only: Only = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Run a study: raw results, tables, figures and a report."""
    from norm_baselines.studies.running import run_studies

    name = one_of("experiment", name.replace("-", "_"), STUDIES)
    run_studies([name], Settings(quick, seed, runs, only or None, out), workers, scheduler)


def reproduce(
    paper: Annotated[str | None, typer.Argument(help="hao2015 or ho2016. Both by default.")] = None,
    out: Annotated[Path, typer.Option(help="The report's folder.")] = Path("results/reproduction"),
    quick: Quick = False,
    seed: Seed = 0,
    runs: Runs = None,
    workers: Workers = None,
) -> None:
    """Rerun the papers' experiments, judge their claims and write a report."""
    from norm_baselines.studies.running import run_studies

    names = PAPERS if paper is None else [one_of("paper", paper, PAPERS)]
    run_studies(names, Settings(quick, seed, runs, out=out), workers)

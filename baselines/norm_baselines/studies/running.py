"""Running studies: playing their plans, and saving and printing their reports."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from norm_baselines.pool import count_workers, results_of
from norm_baselines.studies import STUDIES, Settings, output
from norm_baselines.sweep import make_plan
from norm_baselines.sweep.running import run_and_report
from norm_envs.checks import InputError, integer


def run_studies(
    names: Sequence[str], settings: Settings, workers: int | None, scheduler: str | None = None
) -> None:
    """Run some studies into one folder. The number of workers changes no result."""
    integer("seed", settings.seed)
    count_workers(workers)
    for option in ("runs", "only"):
        takers = [name for name, (_, options) in STUDIES.items() if option in options]
        if getattr(settings, option) is not None and set(names).isdisjoint(takers):
            raise InputError(f"--{option} belongs to {', '.join(takers)}.")
    studies = {name: import_module(STUDIES[name][0], __package__) for name in names}
    kept = [each for study in studies.values() for each in getattr(study, "KEEPS", ())]
    results: dict[str, Any] = {}
    jobs = {}
    for name, study in studies.items():
        if isinstance(plan := study.plan(settings), dict):
            sweep = make_plan(plan | {"seed": settings.seed})
            results[name] = run_and_report(sweep, settings.out, workers, scheduler).results
            kept = ["."]  # The sweep has claimed the whole folder.
        elif scheduler is not None:
            raise InputError(f"{name} is not a sweep, so it takes no --scheduler.")
        else:
            jobs[name] = plan
    with output.claim(names, settings, kept):
        results |= {name: results_of(each, workers, name) for name, each in jobs.items()}
        reports = {name: study.report(settings, results[name]) for name, study in studies.items()}
        output.write_reports(reports, settings)
    output.print_reports(reports, settings)

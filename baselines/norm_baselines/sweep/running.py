"""Playing what a sweep's folder lacks."""

import contextlib
import dataclasses
import functools
import json
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import typer

from norm_baselines.files import write_files
from norm_baselines.pool import Finished, Job, count_workers, run_jobs
from norm_baselines.sweep import cluster
from norm_baselines.sweep.cell import Cell
from norm_baselines.sweep.plan import Plan, seed_batches
from norm_baselines.sweep.store import KEY_COLUMNS, Columns, Store
from norm_baselines.terminal import progress
from norm_envs import InputError

_FAILURES_SHOWN = 10


class Failure(NamedTuple):
    """A batch that raised an error, or whose worker died."""

    cell: int
    batch: int
    set_up: str
    error: str
    traceback: str


class Outcome(NamedTuple):
    """What a call of `run_sweep` did."""

    results: pd.DataFrame  # A row for each run of each complete cell.
    played: int  # The number of batches finished now.
    kept: int  # The number found finished.
    failures: list[Failure]  # The batches that the next call will try again.


def run_sweep(
    plan: Plan,
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Outcome:
    """Play the missing batches into the folder `out`, and write its `results.csv`.

    Args:
        plan: From `read_plan` or `make_plan`.
        out: A new or empty folder, or one that this same sweep has written to.
        workers: Local processes; one for each core by default. With 1, this process plays.
        scheduler: The address of a Dask scheduler, whose workers play instead.
    """
    if scheduler is not None and workers is not None:
        raise InputError("Give workers or a scheduler, not both: a cluster has its own workers.")
    local = contextlib.nullcontext(functools.partial(run_jobs, workers=count_workers(workers)))
    store = Store(Path(out), plan.records)
    with local if scheduler is None else cluster.connect(scheduler) as run, store.claim():
        missing, kept = {}, 0
        for index, (cell, record) in enumerate(zip(*plan, strict=True)):
            for batch, seeds in enumerate(seed_batches(record)):
                if store.load(index, batch) is None:
                    missing[index, batch] = dataclasses.replace(cell, seeds=seeds)
                else:
                    kept += 1
        failures = _play_missing(missing, store, run)
        table = store.table()
        write_files(store.folder, {"results.csv": table})
        if failures:
            write_files(store.folder, {"failures.csv": pd.DataFrame(failures)})
        else:
            (store.folder / "failures.csv").unlink(missing_ok=True)
    return Outcome(table.infer_objects(), len(missing) - len(failures), kept, failures)


def run_and_report(plan: Plan, out: Path, workers: int | None, scheduler: str | None) -> Outcome:
    """Run a sweep and say what it did. If a cell failed, exit with status 1."""
    outcome = run_sweep(plan, out, workers=workers, scheduler=scheduler)
    failed = {failure.cell: failure for failure in outcome.failures}
    print(
        f"{out / 'results.csv'}: {len(outcome.results):,} runs of "
        f"{len(plan.cells) - len(failed):,} cells. "
        f"Batches: {outcome.played:,} played, {outcome.kept:,} already done."
    )
    if not failed:
        return outcome
    for cell, failure in list(failed.items())[:_FAILURES_SHOWN]:
        print(f"Cell {cell} failed ({failure.set_up}):", *failure.error.split(), file=sys.stderr)
    print(
        f"{len(failed):,} of {len(plan.cells):,} cells failed: see {out / 'failures.csv'}. "
        "The same command tries them again.",
        file=sys.stderr,
    )
    raise typer.Exit(1)


def play_batch(cell: Cell, sources: dict[str, str]) -> Columns:
    """Play a cell's seeds side by side, on the code and files that the sweep was planned with."""
    _confirm(cell, sources)
    env, factory = cell.make_env(cell.seeds), cell.load_factory()
    table = cell.load_protocol()(env, factory, cell.seeds, **cell.options["protocol"])
    _confirm(cell, sources)
    table = pd.DataFrame(table).drop(columns="seed", errors="ignore")
    if len(table) != len(cell.seeds):
        raise ValueError(f"{cell.protocol} gave {len(table)} rows for {len(cell.seeds)} seeds.")
    for name in table.columns:
        if str(name).partition(".")[0] in KEY_COLUMNS:
            raise ValueError(f"{cell.protocol} gave a column {name}, a name that the sweep uses.")
    return json.loads(json.dumps(table.to_dict("list")))  # What cannot be stored fails here.


def _confirm(cell: Cell, sources: dict[str, str]) -> None:
    found = cell.sources()
    if changed := [name for name in sources if found.get(name) != sources[name]]:
        raise RuntimeError(f"This worker's {changed[0]} is not the one that the sweep began with.")


def _play_missing(
    missing: dict[tuple[int, int], Cell], store: Store, run: Callable[[Sequence[Job]], Finished]
) -> list[Failure]:
    places = list(missing)
    jobs = [
        functools.partial(play_batch, cell, store.records[index]["sources"])
        for (index, _), cell in missing.items()
    ]
    failures = []
    with (
        progress("Playing batches", len(jobs)) as report,
        contextlib.closing(run(jobs)) as finished,
    ):
        for done, (job, future) in enumerate(finished, 1):
            report(done)
            place = places[job]
            try:
                columns = future.result()
            except (Exception, SystemExit) as error:
                summary = f"{type(error).__name__}: {error}"
                trace = "".join(traceback.format_exception(error))
                failures.append(Failure(*place, str(missing[place]), summary, trace))
            else:
                store.save(*place, columns)
    return sorted(failures)

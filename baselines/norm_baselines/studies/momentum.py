"""The tables of `momentum` and the classic learners.

`python -m norm_baselines.studies.momentum [TABLE ...]` prints them as Markdown. All agents have
private labels, each run has its own graph where the topology is random, and choices are judged
without exploration.
"""

import functools
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Annotated, Any

import networkx as nx
import numpy as np
import pandas as pd
import typer

from norm_agents import load_factory
from norm_baselines.pool import Job
from norm_baselines.runner import make_runs_env, play_runs, run_seeds
from norm_baselines.studies import Settings
from norm_baselines.studies.hao2015.experiment import GAMES, parameters
from norm_baselines.studies.report import Report, Table
from norm_baselines.terminal import markdown_table
from norm_envs.checks import InputError, integer, one_of

Options = dict[str, Any]
Rows = Iterator[dict[str, Any]]

RUNS, QUICK_RUNS = 200, 4  # For `cells`. The other tables play a share of them.
TOPOLOGIES = ("ring", "small_world", "scale_free", "random_mixing")
SCHEDULES = tuple(product((0.3, 0.6, 0.9), (10, 25, 50, 100, 200, 400)))


class Tables:
    """Each public method yields the rows of one table, and its docstring is the caption."""

    def __init__(self, seed: int, runs: int) -> None:
        self.seed, self.runs = seed, runs

    def cells(self) -> Rows:
        """100 agents, 1000 rounds."""
        for topology, game in product(TOPOLOGIES, GAMES):
            found = self._settling(1, game=game, topology=topology)
            yield {"Topology": topology, "Game": game} | found

    def ring(self) -> Rows:
        """A ring of 1000 agents, 3000 rounds."""
        ring: Options = {"topology": "ring", "num_agents": 1000, "max_cycles": 3000}
        for game in GAMES:
            yield {"Game": game} | self._settling(1 / 4, game=game, **ring)

    def versus(self) -> Rows:
        """Median rounds until a share first holds one norm, beside `ev_l` under many schedules."""
        cells = list(product(TOPOLOGIES[2:], GAMES))
        ours = np.median([self._times(*cell, "momentum", 400) for cell in cells], axis=-1)
        theirs = np.array([[self._ev_times(*cell, *each) for cell in cells] for each in SCHEDULES])
        medians = np.median(theirs, axis=-1)  # (schedule, cell, threshold)
        fair = fair_schedule(theirs[:, :, 0])
        one = "`ev_l`, epsilon {} over {} rounds".format(*SCHEDULES[fair])
        rivals = [
            (one, "Ratio", medians[fair]),
            ("`ev_l`, best for each", "Ratio to the best", medians.min(axis=0)),
        ]
        for (cell, threshold), own in np.ndenumerate(ours):
            row = dict(zip(("Topology", "Game"), cells[cell], strict=True))
            row |= {"Share": ("90%", "100%")[threshold], "`momentum`": _rounds(own)}
            for name, ratio, times in rivals:
                row[name] = _rounds(other := times[cell, threshold])
                row[ratio] = f"{own / other:.2f}" if max(own, other) < np.inf else ""
            yield row

    def clustered(self) -> Rows:
        """Median rounds until 90% first hold one norm, beside `ev_l` exploring for long."""
        for topology, game in product(TOPOLOGIES[:2], GAMES):
            play = functools.partial(self._times, topology, game)
            times = {"`momentum`": play("momentum", 400)}
            for rounds in (1500, 5000, 15_000):
                params = parameters("ev_l", rounds)
                times[f"`ev_l`, {rounds:,} rounds"] = play("ev_l", rounds, **params)
            medians = {name: _rounds(np.median(each[0])) for name, each in times.items()}
            yield {"Topology": topology, "Game": game} | medians

    def growth(self) -> Rows:
        """`coordination` in societies of several sizes."""
        horizons = zip(TOPOLOGIES, (6000, 1000, 100, 100), strict=True)
        for (topology, rounds), size in product(horizons, (30, 300, 3000)):
            found = self._settling(1 / 10, topology=topology, max_cycles=rounds, num_agents=size)
            yield {"Topology": topology, "Rounds": rounds, "Agents": size} | found

    def graphs(self) -> Rows:
        """Other graphs; 1000 rounds."""
        graphs: dict[str, Options] = {
            "Square lattice, 10 x 10": {"topology": "lattice"},
            "Cubic lattice, 5 x 5 x 5": {"topology": nx.grid_graph((5, 5, 5))},
            "Lattice with diagonals, 10 x 10": {"topology": "lattice", "degree": 8},
            "Ring of degree 2": {"topology": "ring", "degree": 2},
            "Ring of degree 4": {"topology": "ring", "degree": 4},
            "Ring of degree 12": {"topology": "ring", "degree": 12},
            "Random tree": {"degree": 2},
            "Two communities, 20 bridges": {"topology": two_communities(20)},
            "Two communities, 1 bridge": {"topology": two_communities(1)},
            "Two cliques of 20, 1 bridge": {"topology": nx.barbell_graph(20, 0)},
            "Karate club": {"topology": nx.karate_club_graph()},
            "Florentine families": {"topology": nx.florentine_families_graph()},
            "Davis's southern women": {"topology": nx.davis_southern_women_graph()},
            "Les Miserables": {"topology": nx.les_miserables_graph()},
        }
        for (name, graph), game in product(graphs.items(), GAMES[::3]):
            yield {"Graph": name, "Game": game} | self._settling(1 / 4, game=game, **graph)

    def six(self) -> Rows:
        """Six actions a role; 1000 rounds."""
        for topology, game in product(TOPOLOGIES, GAMES):
            found = self._settling(1 / 5, topology=topology, num_actions=6, game=game)
            yield {"Topology": topology, "Game": game} | found

    def variants(self) -> Rows:
        """The rule without one of its parts, and in other settings; 1000 rounds."""
        variants: dict[str, Options] = {
            "`gain=0`": {"params": {"gain": 0}},
            "`whim=0`": {"params": {"whim": 0}},
            "`inertia=0`": {"params": {"inertia": 0}},
            "`caution=0`": {"params": {"caution": 0}},
            "`roles=False`": {"roles": False},
            '`interaction="pairwise"`': {"interaction": "pairwise"},
            '`game="passing"`': {"game": "passing"},
            "9 agents": {"num_agents": 9},
        }
        for (name, change), topology in product(variants.items(), (*TOPOLOGIES[:3], "lattice")):
            options: Options = {"game": GAMES[3], **change, "topology": topology}
            yield {"Change": name, "Topology": topology} | self._settling(1 / 5, **options)

    def classic(self) -> Rows:
        """The classic learners; 100 agents, 1000 rounds."""
        settings: dict[str, Options] = {
            "Random mixing, pairwise": {"topology": "random_mixing", "interaction": "pairwise"},
            "Scale-free": {},
            "Small world": {"topology": "small_world"},
            "Ring": {"topology": "ring"},
            "Scale-free, `high_penalty`": {"game": "high_penalty"},
        }
        for name, policy in product(settings, ("wolf_phc", "fictitious_play", "hcr")):
            found = self._settling(1 / 4, policy, **settings[name])
            yield {"Setting": name, "Policy": policy} | found

    def _play(self, share: float, policy: str, params: Options, options: Options) -> np.ndarray:
        """`norm_agreement` (round, run) in a share of the study's runs."""
        condition = (f"{name}={value}" for name, value in options.items() if name != "max_cycles")
        seeds = run_seeds(self.seed, max(round(share * self.runs), 1), *condition)
        env = make_runs_env("networked_game", seeds, {"private_labels": True} | options)
        return play_runs(env, load_factory(policy, **params), seeds).curves["norm_agreement"]

    def _settling(
        self, share: float, policy: str = "momentum", params: Options | None = None, **options: Any
    ) -> dict[str, Any]:
        """Runs that end on one norm, and the median and 90th percentile of when they settled."""
        times = settling_times(self._play(share, policy, params or {}, options))
        median, late = map(_rounds, np.quantile(times, [0.5, 0.9], method="inverted_cdf"))
        counts = {"Runs": len(times), "Settled": np.isfinite(times).sum()}
        return counts | {"Median round": median, "90th percentile": late}

    def _times(self, topology: str, game: str, policy: str, rounds: int, **params: Any) -> Any:
        """When 90% and when all first held one norm, with the axes (threshold, run)."""
        options = {"game": game, "topology": topology, "max_cycles": rounds}
        curves = self._play(1 / 5, policy, params, options)
        reached = np.array([curves >= 0.9, curves >= 1])
        return np.where(reached.any(axis=1), reached.argmax(axis=1) + 1, np.inf)

    def _ev_times(self, topology: str, game: str, epsilon: float, rounds: int) -> Any:
        schedule = {"epsilon": epsilon, "exploration_rounds": rounds}
        return self._times(topology, game, "ev_l", max(2 * rounds, 150), **schedule)


TABLES = [name for name in vars(Tables) if not name.startswith("_")]


def plan(settings: Settings) -> list[Job]:
    """A job for each table. A quick run makes only the first."""
    names = settings.only or TABLES[: 1 if settings.quick else None]
    runs = (QUICK_RUNS if settings.quick else RUNS) if settings.runs is None else settings.runs
    tables = Tables(settings.seed, integer("runs", runs, 1, 10**6))
    return [functools.partial(_table, tables, one_of("table", name, TABLES)) for name in names]


def report(settings: Settings, results: Sequence[Table]) -> Report:
    """The tables as they are."""
    return Report("How soon momentum and the classic learners settle on a norm", results)


def settling_times(norm_agreement: np.ndarray) -> np.ndarray:
    """For each run, the round from which everyone held one norm to the end; infinity for never."""
    rounds_held = np.logical_and.accumulate(norm_agreement[::-1] >= 1).sum(axis=0)
    return np.where(rounds_held, len(norm_agreement) + 1 - rounds_held, np.inf)


def fair_schedule(times: np.ndarray) -> int:
    """The fastest schedule that converges in 90% of each cell's runs, else the most reliable.

    `times` has the axes (schedule, cell, run). Speed is the mean of the cells' medians.
    """
    reliability = np.minimum(np.isfinite(times).mean(axis=2).min(axis=1), 0.9)
    return int(np.lexsort((np.median(times, axis=2).mean(axis=1), -reliability))[0])


def two_communities(bridges: int) -> nx.Graph:
    """Two random graphs of 50 agents and degree 6, with some edges between them."""
    graph = nx.disjoint_union(*(nx.random_regular_graph(6, 50, seed) for seed in (0, 1)))
    graph.add_edges_from((agent, 50 + agent) for agent in range(bridges))
    return graph


def _table(tables: Tables, name: str) -> Table:
    rows = getattr(tables, name)
    return Table(name, f"{name}: {rows.__doc__}", pd.DataFrame(rows()))


def _rounds(value: float) -> str:
    return f"{value:.0f}" if value < np.inf else "never"


def main(
    tables: Annotated[list[str] | None, typer.Argument(help=", ".join(TABLES))] = None,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    runs: Annotated[int, typer.Option(help="For `cells`; others use a share.")] = RUNS,
) -> None:
    """Print some of the tables, or all."""
    try:
        jobs = plan(Settings(seed=seed, runs=runs, only=tables))
    except InputError as error:
        raise typer.BadParameter(str(error)) from None
    for job in jobs:
        _, caption, frame, _ = job()
        print(f"\n{caption}\n", markdown_table(list(frame), frame.to_numpy()), sep="\n", flush=True)


if __name__ == "__main__":
    typer.run(main)

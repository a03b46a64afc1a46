"""Societies that draw their game, graph, seating and labels anew for each episode."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from norm_baselines.scenarios.kinds import GAMES, GRAPHS, chosen_kinds
from norm_envs import Game, make_game
from norm_envs.checks import InputError
from norm_envs.core import Batch
from norm_envs.kernels.streams import next_units
from norm_envs.network.core import NetworkCore
from norm_envs.network.description import HiddenGame, NetworkDescription
from norm_envs.network.metrics import Judge
from norm_envs.network.rules import pack_payoffs
from norm_envs.options import Option
from norm_envs.populations.graph import offsets_of
from norm_envs.populations.population import Population, build_population

ACTIONS, SLOTS, ROUNDS = 3, 6, 48
GRAPH_SEEDS = 256
_BOUNDS = np.diag([-3, 1.5, 0])  # A game that spans the payoffs of all kinds.


class DrawnSocieties(NetworkCore):
    """Every agent has the same number of slots for neighbours. Those that are vacant come last.

    Each focal seat has labels of its own, which may be any order of the actions. The partners keep
    the game's. Seats are shuffled over the graph, but for a star's centre, which is seat 0.
    """

    def __init__(
        self,
        batch: Batch,
        background: Sequence[int],
        *,
        games: Sequence[str] = ("matching",),
        graphs: Sequence[str] = ("star",),
        num_agents: Annotated[int, Option("The seats.", 2, 1000)] = 2,
        max_cycles: int = ROUNDS,
    ) -> None:
        seats = np.tile(np.arange(num_agents, dtype=np.uint32), batch.num_envs or 1)
        slots = SLOTS * np.arange(len(seats) + 1), seats.repeat(SLOTS)
        population = Population(*slots, range(num_agents), False, {"topology": None})
        super().__init__(
            batch, game=_BOUNDS, topology=population, observation="neighbors", max_cycles=max_cycles
        )
        by_kind = [_games(kind) for kind in chosen_kinds("games", games, GAMES)]
        self.games, self._game_odds = [game for kind in by_kind for game in kind], _odds(by_kind)
        self._payoffs = pack_payoffs(self.games)
        self._is_norm = np.array([game.is_norm for game in self.games])
        kinds = chosen_kinds("graphs", graphs, GRAPHS)
        pools = [_graphs(kind, num_agents) for kind in kinds]
        self._graphs, self._graph_odds = np.concatenate(pools), _odds(pools)
        self._is_star = np.repeat([kind == "star" for kind in kinds], list(map(len, pools)))
        self._private = ~np.isin(np.arange(num_agents), background)

    @functools.cached_property
    def judge(self) -> Judge:
        neighbors = self.societies.neighbors.reshape(self.copies, -1, SLOTS)
        filled = neighbors != np.arange(self.num_agents)[:, None]
        ties = {"offsets": offsets_of(filled.sum(axis=2).ravel()), "neighbors": neighbors[filled]}
        return Judge(self._is_norm[self.societies.games], self.population._replace(**ties), True)

    def describe(self) -> NetworkDescription:
        hidden = {"game": HiddenGame(self.game.shape), "node_labels": (), "vacancies": True}
        return dataclasses.replace(super().describe(), **hidden)  # type: ignore[arg-type]

    def _restart(self) -> None:
        super()._restart()
        vars(self).pop("judge", None)
        seats, societies = self.num_agents, self.societies
        games, graphs = next_units(societies.streams, 2).T
        societies.games[:] = self._game_odds.searchsorted(games, side="right")
        drawn = self._graph_odds.searchsorted(graphs, side="right")
        keys = next_units(societies.streams, seats * (1 + SLOTS + ACTIONS))
        turns, slots, names = np.split(keys.reshape(self.copies, seats, -1), [1, 1 + SLOTS], axis=2)
        turns[self._is_star[drawn], 0] = -1
        seated, copies = turns[..., 0].argsort(axis=1), np.arange(self.copies)[:, None]
        ties = self._graphs[drawn]
        ties = np.take_along_axis(ties, (slots + (ties == np.arange(seats)[:, None])).argsort(), 2)
        societies.neighbors.reshape(ties.shape)[copies, seated] = seated[copies[..., None], ties]
        order = np.where(self._private[:, None], names.argsort(), np.arange(ACTIONS))
        order = order.reshape(-1, ACTIONS)
        self.labels.meanings[:] = np.hstack([order, order + ACTIONS])
        self.labels.names[:] = self.labels.meanings.argsort()


@functools.cache
def _games(kind: str) -> list[Game]:
    games = list(map(make_game, GAMES[kind]()))
    for game in games:
        game.name = kind
    return games


@functools.cache
def _graphs(kind: str, seats: int) -> np.ndarray:
    """Connected graphs (graph, node, slot), in which a node is its own neighbour for nobody."""
    star = np.stack([np.zeros(seats - 1, int), np.arange(1, seats)], axis=1)
    tables = []
    for options in GRAPHS[kind] or [{"topology": star}]:
        if options.get("degree", 0) >= seats:
            continue
        given: Any = dict.fromkeys(("degree", "rewire", "header", "columns")) | options
        batch = build_population(
            GRAPH_SEEDS, num_agents=seats, graph_seed=range(GRAPH_SEEDS), **given
        )
        degrees = np.diff(batch.offsets).reshape(-1, seats)
        table = np.indices((*degrees.shape, max(degrees.max(), SLOTS)))[1]
        table[np.arange(table.shape[2]) < degrees[..., None]] = batch.neighbors
        camps = np.bincount(Judge(np.ones((1, 1)), batch, roles=False).camps.copy)
        tables.append(table[(degrees.max(axis=1) <= SLOTS) & (camps == 1), :, :SLOTS])
    if not sum(map(len, tables)):
        raise InputError(f"There is no {kind} graph of {seats} agents with at most {SLOTS} slots.")
    return np.unique(np.concatenate(tables), axis=0)


def _odds(kinds: Sequence[Any]) -> np.ndarray:
    """Where each member's share of [0, 1) ends, but the last one's. Kinds are equally likely."""
    return np.cumsum([1 / len(kind) / len(kinds) for kind in kinds for _ in kind])[:-1]

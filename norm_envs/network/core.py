"""The networked game's options, and a batch of societies as arrays."""

import functools
from collections.abc import Iterable
from typing import Annotated, Any, Literal

import numpy as np
from gymnasium.spaces import Box, Discrete

from norm_envs.checks import InputError
from norm_envs.core import Batch, Core, Metrics, Step, episode_end
from norm_envs.description import Agents
from norm_envs.kernels.buffers import Buffers
from norm_envs.kernels.streams import Seed, copy_seeds, new_streams
from norm_envs.kernels.threads import over_ranges, useful_threads
from norm_envs.network import rules, symmetries, text
from norm_envs.network.description import NetworkDescription
from norm_envs.network.game import Game
from norm_envs.network.infos import batch_infos
from norm_envs.network.labels import draw_labels, new_labels, translate
from norm_envs.network.metrics import LABEL_METRICS, Judge
from norm_envs.network.named_games import make_game
from norm_envs.network.observation import observed_fields
from norm_envs.options import Option
from norm_envs.populations.columns import Columns
from norm_envs.populations.graph import MAX_AGENTS
from norm_envs.populations.population import build_population

_SECONDS_A_SLOT = 5e-9  # Roughly what a round costs for each end of an edge.


class NetworkCore(Core):
    """Societies that play in step, so that all end together."""

    ends_together = True

    def __init__(
        self,
        batch: Batch,
        *,
        game: Annotated[Any, Option("A built-in name, or a game of your own.")] = "coordination",
        num_actions: Annotated[
            int | None, Option("The actions of each role. By default the game's own.")
        ] = None,
        topology: Annotated[Any, Option("A built-in name, or a graph of your own.")] = "scale_free",
        num_agents: Annotated[
            int | None, Option("The size of a named topology: 100 by default.", 2, MAX_AGENTS)
        ] = None,
        degree: Annotated[
            int | None, Option("The degree of a named topology: by default 6, or 4 on a lattice.")
        ] = None,
        rewire: Annotated[
            float | None,
            Option("The chance that `small_world` moves an edge: 0.1 by default.", 0, 1),
        ] = None,
        graph_seed: Annotated[
            Seed,
            Option("Fixes the graph across resets. A vector env also takes one for each copy."),
        ] = 0,
        header: Annotated[
            bool | None, Option("Does an edge list start with a header? By default its names tell.")
        ] = None,
        columns: Annotated[
            Columns,
            Option("The two columns that hold an edge's ends. By default the header tells."),
        ] = None,
        interaction: Annotated[
            Literal["collective", "pairwise"],
            Option(
                "With `collective` every edge plays. With `pairwise` each free agent, in random "
                "order, takes a random free neighbour."
            ),
        ] = "collective",
        roles: Annotated[
            bool,
            Option(
                "An action is `row_action * columns + column_action`. With False, one action "
                "serves both roles."
            ),
        ] = True,
        private_labels: Annotated[bool, Option("Each agent has its own secret labels.")] = False,
        label_groups: Annotated[
            Iterable[Agents] | None, Option("Lists of seats that share their private labels.")
        ] = None,
        observation: Annotated[
            Literal["summary", "neighbors"], Option("`neighbors` adds a slot for each neighbour.")
        ] = "summary",
        max_cycles: Annotated[int, Option("The rounds in an episode.")] = 1000,
    ) -> None:
        super().__init__(batch)
        self.max_cycles, self.roles, self.interaction = max_cycles, roles, interaction
        self.game = make_game(game, num_actions)
        if not roles and self.game.shape[0] != self.game.shape[1]:
            raise InputError(f"roles=False needs a square game, not {self.game.shape}.")
        self._symmetries = None
        if private_labels:
            self._symmetries = symmetries.hiding_symmetries(self.game, self.roles)
        elif label_groups is not None:
            raise InputError("label_groups needs private_labels=True.")

        if num_agents is not None:  # Refuse before a large graph is built.
            self._check_size(num_agents, observed_fields(self.game))
        self.population = build_population(
            self.copies, topology, num_agents, degree, rewire, graph_seed, header, columns
        )
        self.options = self.population.options
        self.num_agents = seats = len(self.population.node_labels)
        offsets, neighbors = self.population.offsets, self.population.neighbors
        slots = int(np.diff(offsets).max()) if observation == "neighbors" else None
        self._lay_out(observed_fields(self.game, slots))

        groups = [] if label_groups is None else label_groups
        nodes = self.population.node_labels
        self.labels = new_labels(self.copies, nodes, self.game, self.roles, groups)
        self.action_space = Discrete(len(self.labels.choices))
        self.games = [self.game]
        self._payoffs = rules.pack_payoffs(self.games)
        agents, mixing = self.copies * seats, self.population.mixing
        self.societies = rules.Societies(
            offsets,
            neighbors,
            games=np.zeros(self.copies, np.uint32),
            streams=np.zeros(self.copies, np.uint64),
            points=np.tile(self.labels.choices[0], (agents, 1)),
            mates=np.zeros(agents if interaction == "pairwise" else 0, np.int32),
            totals=np.zeros((self.copies, 2)),
        )
        self._seating = neighbors[: offsets[seats]].reshape(seats, -1).copy() if mixing else None
        self._order = np.zeros((self.copies, seats), np.uint32)
        seconds = len(neighbors) * _SECONDS_A_SLOT
        self.threads = useful_threads(self.max_threads, self.copies, seconds)
        self._outputs = (
            Buffers((agents, self.observations_shape[2]), np.float32),
            Buffers((agents,), np.float64),
            Buffers((len(neighbors), 4), np.float32),
        )
        self.cycle = 0
        # An automatic reset waits for the next step, so that metrics can judge the ended episode.
        self._restart_due = False
        self._seeded = False

    def reset(self, seed: Seed) -> np.ndarray:
        if seed is not None or not self._seeded:
            seeds = copy_seeds(seed, self.copies)
            self.societies.streams[:] = new_streams("env", seeds, [0])[:, 0]
            self._seeded = True
        self._restart()
        return np.zeros(self.observations_shape, np.float32)

    def step(self, actions: np.ndarray) -> Step:
        observations, rewards, games = self.play_round(actions)
        observations = observations.reshape(self.observations_shape)
        truncations = np.full(self.copies, self.cycle >= self.cycle_limit)
        infos = batch_infos(games, self._degrees)
        if self.cycle >= self.cycle_limit:
            infos |= episode_end(truncations.copy(), observations, self.metrics())
            observations = np.zeros_like(observations)
            self._restart_due = True
        terminations = np.zeros(self.copies, np.bool_)
        return observations, rewards.reshape(actions.shape), terminations, truncations, infos

    def step_single(self, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool, bool, Any]:
        observations, rewards, games = self.play_round(actions)
        return observations, rewards, False, self.cycle >= self.cycle_limit, {"games": games}

    def play_round(self, actions: np.ndarray) -> rules.Outputs:
        """Play one round, with agents numbered across copies."""
        self.begin_if_due()
        out = rules.Outputs(*map(Buffers.fresh, self._outputs))
        over_ranges(self._play_copies, self.copies, self.threads, actions.reshape(-1), out)
        if slots := self.observation_fields.get("neighbors"):
            width = 3 + max(self.game.shape)
            rules.observe_neighbors(self.societies.offsets, width, slots.start, out)
        self.cycle += 1
        return out

    def begin_if_due(self) -> None:
        """Draw the next episode's secrets, if one has ended."""
        if self._restart_due:
            self._restart()

    @functools.cached_property
    def state_space(self) -> Box:
        return Box(0, 1, (self.num_agents * sum(self.game.shape),), np.float32)

    def state(self) -> np.ndarray:
        """Each agent's last row and column action, one-hot, under the game's own labels."""
        state = np.zeros((len(self.societies.points), sum(self.game.shape)), np.float32)
        if self.cycle and not self._restart_due:
            np.put_along_axis(state, self.societies.points, 1, axis=1)
        return state.reshape(self.copies, -1)

    def metrics(self, actions: np.ndarray | None = None, brief: bool = False) -> Metrics:
        """Judge the last actions or other checked ones; if `brief`, by their agreement alone."""
        points = self.societies.points
        if actions is not None:
            points = np.empty_like(points)
            translate(self.labels, actions.reshape(-1), points, 0, actions.size)
        choices = self.judge.judge(points, brief)
        if actions is None and not self.cycle:
            for name, values in choices.items():
                values[:] = -1 if name in LABEL_METRICS else 0
        slots, earned = self.societies.totals.T
        return choices | {
            "rounds": np.full(self.copies, self.cycle),
            "games": slots.astype(np.int64) // 2,
            "mean_payoff": earned / np.maximum(slots, 1),
        }

    def last_actions(self) -> np.ndarray:
        """(copy, agent, role): the last actions under the game's own labels; -1 before any."""
        actions = self.societies.points - np.array([0, self.game.shape[0]])
        return (actions if self.cycle else np.full_like(actions, -1)).reshape(self.copies, -1, 2)

    def game_of(self, copy: int) -> Game:
        """The game that one copy plays."""
        return self.games[self.societies.games[copy]]

    def edges(self, copy: int) -> np.ndarray:
        """One copy's edges as pairs of seats. Under random mixing, those of the last round."""
        seats = self.num_agents
        offsets = self.societies.offsets[copy * seats : (copy + 1) * seats + 1]
        owners = np.arange(seats).repeat(np.diff(offsets))
        others = self.societies.neighbors[offsets[0] : offsets[-1]]
        return np.stack([owners, others], axis=1)[owners < others]

    @functools.cached_property
    def _degrees(self) -> np.ndarray:
        """One read-only array for all steps, so that a policy need check it only once."""
        return self.describe().degrees

    @functools.cached_property
    def judge(self) -> Judge:
        return Judge(self.game.is_norm, self.population, self.roles)

    def describe(self) -> NetworkDescription:
        return NetworkDescription(
            **self._common_facts(),
            game=self.game,
            roles=self.roles,
            interaction=self.interaction,
            degrees=np.diff(self.population.offsets).reshape(self.copies, -1),
            node_labels=self.population.node_labels,
        )

    def as_text(self, copy: int) -> str:
        metrics = {name: values[copy] for name, values in self.metrics().items()}
        return text.write(self.game_of(copy), self.last_actions()[copy], metrics, self.max_cycles)

    def __getstate__(self) -> dict[str, Any]:
        """The judge and the degrees are made anew, from the arrays of the loaded copy."""
        return {key: value for key, value in vars(self).items() if key not in ("judge", "_degrees")}

    def _restart(self) -> None:
        self.cycle, self._restart_due = 0, False
        self.societies.totals[:] = 0
        if self._seating is not None:
            self.societies.neighbors.reshape(self.copies, -1)[:] = self._seating.ravel()
        if self._symmetries is not None:
            draw_labels(self.labels, self._symmetries, self.societies.streams)

    def _play_copies(self, actions: np.ndarray, out: rules.Outputs, first: int, stop: int) -> None:
        societies = self.societies
        if self._seating is not None:
            rules.mix_partners(societies, self._seating, self._order, first, stop)
        if self.interaction == "pairwise":
            rules.match_pairs(societies, self._order, first, stop)
        rules.play_round(societies, self._payoffs, self.labels, actions, out, first, stop)

"""A two-player matrix game, whose cells may be lotteries."""

import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from norm_envs.checks import InputError, number, one_of, within_limit

MAX_ACTIONS = 64
MAX_OUTCOMES = 256
MAX_PAYOFF = 1e15
_ROUNDING = 1e-14  # Relative. Whole numbers have none.


@dataclasses.dataclass(frozen=True)
class Lottery:
    """A cell that is drawn anew for each game, with one toss for both players.

    Attributes:
        outcomes: Each a payoff for both players, or a pair (row player's, column player's).
        probabilities: One for each outcome; equal by default.
    """

    outcomes: Sequence[Any]
    probabilities: Sequence[float] | None = None


class Game:
    """A matrix game.

    Args:
        payoffs: Rows of cells. A cell is a payoff for both players, a pair (row player's, column
            player's), a `Lottery`, or a dict with a lottery's fields. A pair of 2-D arrays
            is read as by `from_matrices`.
        name: For tables and pictures.

    Attributes:
        shape: The numbers of row actions and of column actions.
        outcomes: Payoffs, with the axes (row, column, outcome, player).
        probabilities: The outcomes' chances, with the axes (row, column, outcome).
        expected: Mean payoffs, with the axes (row, column, player).
    """

    def __init__(self, payoffs: Any, name: str = "custom") -> None:
        rows = _rows(_zipped(*payoffs) if _is_two_matrices(payoffs) else payoffs)
        cells = [
            [_read_cell(cell, f"row {r}, column {c}") for c, cell in enumerate(row)]
            for r, row in enumerate(rows)
        ]
        self.name = name
        self.shape = (len(cells), len(cells[0]))
        depth = max(len(cell) for row in cells for cell in row)
        # Short lotteries repeat their last outcome, at no chance.
        table = np.array(
            [[c + [(*c[-1][:2], 0.0)] * (depth - len(c)) for c in row] for row in cells]
        )
        self.outcomes, self.probabilities = table[..., :2].copy(), table[..., 2].copy()
        self.expected = (self.outcomes * self.probabilities[..., None]).sum(axis=2)
        for array in (self.outcomes, self.probabilities, self.expected):
            array.flags.writeable = False

    @classmethod
    def from_matrices(cls, row_payoffs: Any, column_payoffs: Any, name: str = "custom") -> Self:
        """The game of two matrices, one for each player. In both, the row player picks the row."""
        return cls(_zipped(row_payoffs, column_payoffs), name)

    def __repr__(self) -> str:
        return f"<Game {self.name}, {self.shape[0]} x {self.shape[1]}>"

    @functools.cached_property
    def is_norm(self) -> np.ndarray:
        """For each cell: is it a pure Nash equilibrium with the highest expected total payoff?"""
        terms = self.outcomes * self.probabilities[..., None]
        slack = _ROUNDING * np.abs(terms * (terms % 1 != 0)).sum(axis=2)
        low, high = self.expected - slack, self.expected + slack
        stable = high[..., 0] >= low[..., 0].max(axis=0)
        stable &= high[..., 1] >= low[..., 1].max(axis=1, keepdims=True)
        return stable & (high.sum(axis=2) >= low.sum(axis=2)[stable].max(initial=-np.inf))

    @property
    def norms(self) -> list[tuple[int, int]]:
        """The (row action, column action) of each norm."""
        return [(row, column) for row, column in np.argwhere(self.is_norm).tolist()]


def _is_two_matrices(payoffs: Any) -> bool:
    """Do the players come first? In lists of rows they come last, within each cell."""
    if not _is_list(payoffs) or len(payoffs) != 2:
        return False
    if isinstance(payoffs, np.ndarray):
        if payoffs.ndim != 3:
            return False
    elif any(getattr(part, "ndim", 0) == 2 for part in payoffs):
        return True
    elif not (isinstance(payoffs, tuple) and all(map(_is_nested_alike, payoffs))):
        return False
    if any(len(row) != 2 for part in payoffs for row in part):
        return True
    raise InputError(
        "These payoffs could be two players' matrices, or two rows of pairs. For matrices, write "
        "Game.from_matrices(payoffs[0], payoffs[1]). For pairs, write Game.from_matrices("
        "array[..., 0], array[..., 1]), or pass a list of rows, such as array.tolist()."
    )


def _is_nested_alike(value: Any) -> bool:
    """A list of lists or a tuple of tuples. Tuples within a list are plainly a row of pairs."""
    return isinstance(value, list | tuple) and all(isinstance(row, type(value)) for row in value)


def _zipped(first: Any, second: Any) -> list[list[tuple[Any, Any]]]:
    """Two players' matrices as rows of pairs."""
    for ours, theirs in zip(getattr(first, "axes", ()), getattr(second, "axes", ()), strict=False):
        if set(ours) == set(theirs) and list(ours) != list(theirs):
            raise InputError(f"The two tables order the actions {list(ours)} differently.")
    first, second = _rows(first), _rows(second)
    shapes = [(len(rows), len(rows[0])) for rows in (first, second)]
    if shapes[0] != shapes[1]:
        raise InputError(
            f"The players' matrices have the shapes {shapes[0]} and {shapes[1]}. "
            "Both need a row for each action of the row player."
        )
    return [list(zip(*rows, strict=True)) for rows in zip(first, second, strict=True)]


def _rows(payoffs: Any) -> Any:
    """The rows of a list, array or DataFrame, all of one length."""
    if "Unnamed: 0" in getattr(payoffs, "columns", ()):
        raise InputError("The payoffs' first column holds row names. Read them with index_col=0.")
    if hasattr(payoffs, "__array__"):
        payoffs = np.asarray(payoffs)
    if not _is_list(payoffs) or not all(map(_is_list, payoffs)):
        raise InputError(
            "A game is a name, a Game, or a matrix of payoffs such as [[1, 0], [0, 1]]."
        )
    if not len(payoffs) or not len(payoffs[0]):
        raise InputError("The payoff matrix is empty.")
    within_limit("actions for one role", max(len(payoffs), len(payoffs[0])), MAX_ACTIONS)
    for index, row in enumerate(payoffs):
        if len(row) != len(payoffs[0]):
            raise InputError(
                f"The payoff matrix is ragged: row {index} has {len(row)} cells, "
                f"and row 0 has {len(payoffs[0])}."
            )
    return payoffs


def _read_cell(cell: Any, place: str) -> list[tuple[float, float, float]]:
    """The two payoffs and the chance of each outcome."""
    if isinstance(cell, Mapping):
        for key in cell:
            one_of(f"lottery key at {place},", key, ("outcomes", "probabilities"))
        cell = Lottery(cell.get("outcomes", ()), cell.get("probabilities"))
    if not isinstance(cell, Lottery):
        return [(*_read_pair(cell, place), 1.0)]
    if not _is_list(cell.outcomes) or not (count := len(cell.outcomes)):
        raise InputError(f"The lottery at {place} is empty: it needs a list of outcomes.")
    within_limit(f"outcomes in the lottery at {place}", count, MAX_OUTCOMES)
    chances = [1 / count] * count if cell.probabilities is None else cell.probabilities
    if not _is_list(chances) or len(chances) != count:
        raise InputError(f"The lottery at {place} needs a probability for each outcome.")
    chances = [number(f"A probability at {place}", chance, 0, 1) for chance in chances]
    if not math.isclose(total := math.fsum(chances), 1, abs_tol=1e-7):
        raise InputError(f"The probabilities at {place} sum to {total:.9g}, not 1.")
    pairs = [_read_pair(outcome, place) for outcome in cell.outcomes]
    return [(*pair, chance / total) for pair, chance in zip(pairs, chances, strict=True) if chance]


def _read_pair(payoff: Any, place: str) -> tuple[float, float]:
    pair = payoff if _is_list(payoff) else (payoff, payoff)
    if len(pair) != 2:
        raise InputError(
            f"The cell at {place} has {len(pair)} payoffs. Give one, or a pair. "
            "For a matrix of each player's payoffs, use Game.from_matrices."
        )
    first, second = (number(f"The payoff at {place}", x, -MAX_PAYOFF, MAX_PAYOFF) for x in pair)
    return first, second


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)

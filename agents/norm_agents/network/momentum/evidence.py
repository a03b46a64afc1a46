"""What a `momentum` agent has learnt of the payoffs, and the cells that this rules out.

A cell is a row action with a column action.
"""

import numpy as np

from norm_envs.kernels.compiled import inline_kernel

AS_ROW, AS_COLUMN = 0, 1


@inline_kernel
def find_bounds(
    counts: np.ndarray, means: np.ndarray, doubt: float, low: np.ndarray, high: np.ndarray
) -> None:
    """Bound each mean (role, row, column): exactly if no payoff varied, not at all if untried."""
    for cell in np.ndindex(means.shape):
        margin = doubt / np.sqrt(counts[cell]) if counts[cell] else np.inf
        low[cell], high[cell] = means[cell] - margin, means[cell] + margin


@inline_kernel
def rule_out(low: np.ndarray, high: np.ndarray, on_offer: np.ndarray, out: np.ndarray) -> None:
    """Mark in `out` the cells that are clearly no norm.

    A norm is an equilibrium, and no other equilibrium on offer pays more over both roles.
    """
    rows, columns = out.shape
    for column in range(columns):
        bar = -np.inf
        for row in range(rows):
            bar = max(bar, low[AS_ROW, row, column])
        for row in range(rows):
            out[row, column] = high[AS_ROW, row, column] < bar

    best = -np.inf
    for row in range(rows):
        bar = -np.inf
        for column in range(columns):
            bar = max(bar, low[AS_COLUMN, row, column])
        for column in range(columns):
            out[row, column] |= high[AS_COLUMN, row, column] < bar
            if on_offer[row, column] and not out[row, column]:
                best = max(best, low[AS_ROW, row, column] + low[AS_COLUMN, row, column])

    for row in range(rows):
        for column in range(columns):
            out[row, column] |= high[AS_ROW, row, column] + high[AS_COLUMN, row, column] < best

"""What an agent sees of the last round, under its own labels."""

from norm_envs.core import Field
from norm_envs.network.game import Game

# The columns of `infos["games"]`, which has a row for each slot.
PLAYED, ROLE, PARTNER_ACTION, PAYOFF = range(4)
ROW, COLUMN = range(2)


def observed_fields(game: Game, slots: int | None = None) -> list[Field]:
    """The summary, and perhaps so many slots for neighbours. All are 0 before the first round."""
    rows, columns = game.shape
    low, high = min(game.outcomes.min(), 0), max(game.outcomes.max(), 0)
    fields = [
        Field("row_action", rows, 0, 1, "own last action as row player, one-hot"),
        Field("column_action", columns, 0, 1, "own last action as column player, one-hot"),
        Field("row_partners", rows, 0, 1, "shares of the actions of partners who played row"),
        Field("column_partners", columns, 0, 1, "the same for partners who played column"),
        Field("row_payoff", 1, low, high, "own mean payoff as row player; 0 without a game"),
        Field("column_payoff", 1, low, high, "the same as column player"),
    ]
    if slots is not None:
        meaning = "for each neighbour: played, own role, own payoff, the partner's action one-hot"
        fields.append(Field("neighbors", slots * (3 + max(game.shape)), low, max(high, 1), meaning))
    return fields

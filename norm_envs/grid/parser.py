"""Reading and writing a layout's text.

Spaces separate tokens: `.` floor, `#` blocked, `A` and `B` starts, `a` and `b` goals, and `|` a
thin wall between two cells. A line of `-` (wall) and `:` (open) lies between two rows.
"""

from typing import NamedTuple

from norm_envs.checks import InputError

MAX_SIDE = 64
MAX_CHARACTERS = 1_000_000
MARKS = {
    "A": "start of agent_0",
    "B": "start of agent_1",
    "a": "goal of agent_0",
    "b": "goal of agent_1",
}
_STRAY_WALLS = "a line of walls must lie between two rows"

Position = tuple[int, int]


class Drawing(NamedTuple):
    """What a layout's text says, as (row, column) positions."""

    shape: tuple[int, int]
    blocked: set[Position]
    walls_right: set[Position]
    walls_below: set[Position]
    marks: dict[str, Position]


def parse(text: str) -> Drawing:
    """Read a layout. An error gives the line and the cause."""
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The layout's text is longer than {MAX_CHARACTERS:,} characters.")
    drawing = Drawing((0, 0), set(), set(), set(), {})
    height = width = wall_line = 0  # `wall_line`: the number of the last line, if it held walls.
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if not (tokens := line.split()):
            continue
        try:
            if "-" not in tokens and ":" not in tokens:
                columns, wall_line = _read_cells(drawing, tokens, height), 0
                height += 1
            elif height and not wall_line:
                columns, wall_line = _read_walls(drawing, tokens, height - 1), number
            else:
                raise InputError(_STRAY_WALLS)
            if columns != (width := width or columns):
                raise InputError(f"it has {columns} columns, and the first row has {width}")
            if max(height, width) > MAX_SIDE:
                raise InputError(f"a layout has at most {MAX_SIDE} rows and {MAX_SIDE} columns")
        except InputError as cause:
            raise InputError(f"Layout line {number}: {cause}.") from None
    if not height:
        raise InputError("The layout is empty.")
    if wall_line:
        raise InputError(f"Layout line {wall_line}: {_STRAY_WALLS}.")
    for mark, meaning in MARKS.items():
        if mark not in drawing.marks:
            raise InputError(f"The layout has no {mark!r}, the {meaning}.")
    return drawing._replace(shape=(height, width))


def write(drawing: Drawing) -> str:
    height, width = drawing.shape
    lines = []
    for row in range(height):
        positions = [(row, column) for column in range(width)]
        cells = []
        for position in positions:
            marks = "".join(sorted(mark for mark, at in drawing.marks.items() if at == position))
            token = "#" if position in drawing.blocked else marks or "."
            cells.append(f"{token:2} {'|' if position in drawing.walls_right else ' '} ")
        lines.append("".join(cells).rstrip())
        if drawing.walls_below.intersection(positions):
            lines.append("    ".join("-" if at in drawing.walls_below else ":" for at in positions))
    return "\n".join(lines)


def _read_walls(drawing: Drawing, tokens: list[str], row: int) -> int:
    for column, token in enumerate(tokens):
        if token == "-":
            drawing.walls_below.add((row, column))
        elif token != ":":
            raise InputError(f"a line of walls holds only '-' and ':', not {token!r}")
    return len(tokens)


def _read_cells(drawing: Drawing, tokens: list[str], row: int) -> int:
    column = 0
    for index, token in enumerate(tokens):
        if token == "|":
            if index in (0, len(tokens) - 1) or tokens[index - 1] == "|":
                raise InputError("a '|' must stand between two cells")
            drawing.walls_right.add((row, column - 1))
            continue
        if token == "#":
            drawing.blocked.add((row, column))
        elif token != ".":
            _read_marks(drawing.marks, token, (row, column))
        column += 1
    return column


def _read_marks(marks: dict[str, Position], token: str, position: Position) -> None:
    if not set(token) <= set(MARKS):
        raise InputError(f"unknown token {token!r}; use . # A B a b | with spaces between them")
    for mark in token:
        if mark in marks:
            raise InputError(f"a second {mark!r}, the {MARKS[mark]}")
        marks[mark] = position
    for first, second in ("AB", "ab", "Aa", "Bb"):
        if first in token and second in token:
            raise InputError(f"the {MARKS[first]} and the {MARKS[second]} share a cell")

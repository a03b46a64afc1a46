"""What the subcommands share: `KEY=VALUE` options, progress bars and tables."""

import ast
import contextlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

from norm_envs import InputError

EnvOptions = Annotated[
    list[str] | None,
    typer.Option("--env-option", "-e", metavar="KEY=VALUE", help="An env option. Repeatable."),
]
PolicyOptions = Annotated[
    list[str] | None,
    typer.Option("--policy-option", "-p", metavar="KEY=VALUE", help="A policy option. Repeatable."),
]


def parse_options(pairs: Sequence[str] | None) -> dict[str, Any]:
    """`KEY=VALUE` pairs. A value is a JSON or Python literal, or else text."""
    options = {}
    for pair in pairs or ():
        key, equals, text = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"Give an option as KEY=VALUE, not {pair!r}.")
        if key in options:
            raise InputError(f"The option {key} is given twice.")
        options[key] = _value(key, text)
    return options


@contextlib.contextmanager
def progress(what: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """A bar on stderr, if that is a terminal. Gives what moves it: `report(done, total=None)`."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(what, total=total)
        yield lambda done, total=None: bar.update(task, completed=done, total=total)


def markdown_table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """A table as text."""
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. Its cells are plain text, never markup, and are never cut short."""
    table = Table(box=box.SIMPLE_HEAD)
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    console.print(title, style="bold")
    console.print(table)


def _value(key: str, text: str) -> Any:
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError):
            return parse(text)
    if text.startswith(("[", "{")):
        raise InputError(f"The value of {key} is not a well-formed list or dict: {text}")
    return text

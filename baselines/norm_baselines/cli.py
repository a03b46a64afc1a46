"""The `norm-envs` command. Its subcommands are in `commands`."""

import importlib
import sys
from collections.abc import Callable, Sequence

import typer

from norm_envs import InputError

COMMANDS = ("list", "run", "reproduce", "train", "evaluate", "sweep", "experiment", "play", "smoke")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command. A user's mistake gets one line on stderr and exit status 2."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.callback(help="Environments and baselines for research on social norms.")(lambda: None)
    # Only the chosen subcommand pays for its imports.
    for name in arguments[:1] if arguments[0] in COMMANDS else COMMANDS:
        app.command(name)(_function(name, arguments))
    try:
        return app(arguments, prog_name="norm-envs", standalone_mode=False) or 0
    except (InputError, OSError) as error:
        message = str(error)
    except typer.TyperException as error:
        message = error.format_message()
    except SystemExit as error:
        message = f"Your code called sys.exit({error.code!r}) before the command had finished."
    print("norm-envs:", *message.split(), file=sys.stderr)
    return 2


def _function(name: str, arguments: list[str]) -> Callable[..., None]:
    """The `command` of the module of that name, unless a flag of its `BY_FLAG` chooses another."""
    if name in ("sweep", "experiment", "reproduce"):
        return getattr(importlib.import_module("norm_baselines.commands.studies"), name)
    module = importlib.import_module(f"norm_baselines.commands.{name}")
    by_flag, words = getattr(module, "BY_FLAG", {}), [each.split("=")[0] for each in arguments]
    return next((by_flag[word] for word in words if word in by_flag), module.command)

"""The `uiai` command."""

import atexit
import gc
import os
import sys
from importlib import import_module

import typer

from uiai.errors import UiaiError
from uiai_cli.terminal import Exit, complain

COMMANDS = "verify check prove refute oracle conform vectors simulate teach".split()  # noqa: SIM905


def application(first_word: str = "") -> typer.Typer:
    """All the commands, or just the one asked for, which starts sooner."""
    app = typer.Typer(
        help="Universal Artificial Intelligence as Imitation, exact and machine-checked.\n\n"
        "Exit status: 0 all is well, 1 something fails, 2 bad input or past a limit, 3 undecided.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        callback=lambda: None,  # keeps a lone command a subcommand
    )
    for name in [first_word] if first_word in COMMANDS else COMMANDS:
        app.command(name)(getattr(import_module(f"uiai_cli.commands.{name}"), name))
    return app


def main() -> None:
    # Millions of live numbers make collections slow, and one at exit would free them for nothing.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Or Hypothesis would leave its caches in whatever folder the command is run from.
    os.environ.setdefault("HYPOTHESIS_STORAGE_DIRECTORY", os.path.expanduser("~/.cache/uiai"))  # noqa: PTH111
    run(sys.argv[1:])


def run(arguments: list[str]) -> None:
    try:
        application(*arguments[:1])(arguments, prog_name="uiai")
    except UiaiError as error:
        complain(f"uiai: {error}")
        sys.exit(Exit.BAD_INPUT)

"""The `uiai` command. Its imports come late, so that one that fails cannot exit with 1."""

import atexit
import gc
import io
import os
import sys
from contextlib import nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from uiai_cli import signals
from uiai_cli.status import Exit

COMMANDS = "verify check prove refute oracle conform vectors mask simulate dataset teach".split()  # noqa: SIM905

_ENVIRONMENT = {
    # Or Hypothesis would leave its caches in whatever folder the command is run from.
    "HYPOTHESIS_STORAGE_DIRECTORY": os.path.expanduser("~/.cache/uiai"),  # noqa: PTH111
    # Threads take long to start, and their number would change the order of a sum.
    "OPENBLAS_NUM_THREADS": "1",
}
_HELP = """Universal Artificial Intelligence as Imitation, exact and machine-checked.

Exit status: 0 all is well, 1 something fails or is refuted, 2 bad input or past a limit,
3 undecided, 4 uiai or its surroundings broke down."""


def main() -> NoReturn:
    # Millions of live numbers make collections slow, and one at exit would free them for nothing.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    atexit.register(_flush)
    if sys.argv[1:2] != ["conform"]:  # a program under test gets the user's own environment
        os.environ.update(_ENVIRONMENT | os.environ)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    signals.listen()
    run(sys.argv[1:])


def run(arguments: list[str]) -> NoReturn:
    try:
        status = _command(arguments)
    except BaseException as error:
        status = Exit.BROKEN if signals.received else _explain(error)
    sys.exit(128 + signals.received[0] if signals.received else status)


def _command(arguments: list[str]) -> int:
    """Not through Click's own `main`, which exits with 1 for a closed pipe among other things."""
    import click

    from uiai_cli.options import command
    from uiai_cli.terminal import complain, files_first, say

    def show_help(context: click.Context, _option: click.Parameter, asked: bool) -> None:
        if asked:  # Click's own would print it past `say`, which knows a closed pipe
            say(context.get_help())
            context.exit()

    with_help = click.help_option("-h", "--help", callback=show_help)
    group = with_help(click.Group(help=_HELP, context_settings={"max_content_width": 100}))
    for name in set(arguments[:1]).intersection(COMMANDS) or COMMANDS:  # one alone starts sooner
        function = getattr(import_module(f"uiai_cli.commands.{name}"), name)
        group.add_command(with_help(command(name, function)))
    writes_files = any(word.partition("=")[0] == "--out" for word in arguments)
    try:
        with (
            files_first() if writes_files else nullcontext(),
            group.make_context("uiai", list(arguments)) as context,
        ):
            group.invoke(context)
    except click.UsageError as error:
        error.show(usage := io.StringIO())
        complain(f"{usage.getvalue().rstrip()}\nThe option --help says more.")
        return Exit.BAD_INPUT
    except click.exceptions.Exit as leaving:
        return leaving.exit_code
    except SystemExit as leaving:
        if not isinstance(leaving.code, Exit):  # then it is some library's, and no verdict
            raise
        return int(leaving.code)
    return Exit.WELL


def _explain(error: BaseException) -> int:
    """Say in one line why there is no verdict, and give the status for it."""
    import traceback

    if os.environ.get("UIAI_TRACEBACK"):
        traceback.print_exception(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    crash = f"{error!r:.300} at {Path(place.filename).name}:{place.lineno}"
    try:
        from uiai.errors import InternalError, UiaiError, Undecidable
        from uiai_cli.terminal import complain
    except Exception:
        print(f"uiai: cannot start: {crash}", file=sys.stderr)
        return Exit.BROKEN
    if isinstance(error, UiaiError) and not isinstance(error, InternalError):
        complain(f"uiai: {error}")
        return Exit.UNDECIDED if isinstance(error, Undecidable) else Exit.BAD_INPUT
    if isinstance(error, InternalError):
        cause = f"internal error: {error}"
    elif isinstance(error, OSError):
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    elif isinstance(error, MemoryError):
        cause = "out of memory"
    else:
        cause = f"internal error: {crash} (UIAI_TRACEBACK=1 shows more)"
    complain(f"uiai: {' '.join(cause.split())}")
    return Exit.BROKEN


def _flush() -> None:
    """Python would report again a stream that cannot be written, and exit with 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                stream.close()

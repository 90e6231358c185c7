"""`uiai vectors`."""

from pathlib import Path
from typing import Annotated

import typer

from uiai_cli.terminal import say


def vectors(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write this new file instead of printing.")
    ] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Give their JSON Schema.")] = False,
) -> None:
    """Write the test vectors: requests, their exact replies, and the fault that each exposes."""
    from uiai.files.saving import write_file
    from uiai_properties.conformance.checks import packaged, vectors_text

    text = packaged("vectors.schema.json") if schema else vectors_text()
    if out:
        write_file(out, text)
    else:
        say(text.rstrip())

"""`uiai vectors`."""

from pathlib import Path
from typing import Annotated

from uiai_cli.options import Option
from uiai_cli.terminal import say


def vectors(
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write this new file instead of printing.")
    ] = None,
    schema: Annotated[bool, Option(help="Give their JSON Schema.")] = False,
) -> None:
    """Write the test vectors: requests, their exact replies, and the fault that each exposes."""
    from uiai.files.saving import write_file
    from uiai_properties.conformance.checks import packaged, vectors_text

    text = packaged("vectors.schema.json") if schema else vectors_text()
    if out:
        write_file(out, text)
    else:
        say(text.rstrip())

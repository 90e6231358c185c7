"""The instances that come with the package."""

from functools import cache
from pathlib import Path

from uiai import Instance, load

FOLDER = Path(__file__).parent / "instances"


@cache
def bundled() -> dict[str, Instance]:
    return {path.stem: load(path) for path in sorted(FOLDER.glob("*.toml"))}

"""The exit statuses. A signal gives 128 plus its number."""

from enum import IntEnum


class Exit(IntEnum):
    WELL = 0
    FAILS = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    BROKEN = 4
    """The tool or its surroundings failed, so no verdict was reached."""
    CLOSED_PIPE = 141

"""What Jupyter shows of an instance and of its quantities."""

from collections.abc import Mapping

from uiai.display.blocks import Cell, Formula, Table
from uiai.display.html import fragment
from uiai.display.instances import instance_blocks
from uiai.display.latex import exact_tex
from uiai.errors import LimitExceeded, Undecidable
from uiai.model.quantities import QUANTITIES
from uiai.model.standard import Instance
from uiai.numbers.real import Real


def instance_html(instance: Instance) -> str:
    return fragment(instance_blocks(instance))


def evaluation_html(totals: Mapping[str, Real]) -> str:
    rows = [[key, *_value(totals, key), QUANTITIES[key].meaning] for key in totals]
    return fragment([Table(["quantity", "value", "exact", "meaning"], rows)])


def _value(totals: Mapping[str, Real], key: str) -> list[Cell]:
    try:
        digits, exact = totals[key].decimal(10), exact_tex(totals[key])
    except (Undecidable, LimitExceeded):
        return ["undecided", ""]
    return [digits, Formula(exact) if exact else ""]

"""What Jupyter shows of an instance and of its quantities."""

from uiai.display.blocks import Cell, Formula, Table
from uiai.display.html import fragment
from uiai.display.instances import instance_blocks
from uiai.display.latex import exact_tex
from uiai.display.words import outwards
from uiai.errors import LimitExceeded, Undecidable
from uiai.evaluator.evaluation import Evaluation
from uiai.model.quantities import QUANTITIES
from uiai.model.standard import Instance


def instance_html(instance: Instance) -> str:
    return fragment(instance_blocks(instance))


def evaluation_html(totals: Evaluation) -> str:
    rows = [[key, *_value(totals, key), QUANTITIES[key].meaning] for key in totals]
    return fragment([Table(["quantity", "value", "exact", "meaning"], rows)])


def _value(totals: Evaluation, key: str) -> list[Cell]:
    try:
        digits, exact = totals[key].decimal(10), exact_tex(totals[key])
    except LimitExceeded:
        return ["past a limit", ""]
    except Undecidable:
        return ["undecided: from {} to {}".format(*outwards(*totals.bracket(key), 6)), ""]
    return [digits, Formula(exact) if exact else ""]

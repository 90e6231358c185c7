"""Records as tables and sentences, for the terminal and for the reports alike."""

from decimal import Context, Decimal
from typing import TypeAlias

from uiai_cli.records import Record

Table: TypeAlias = tuple[list[str], list[list[str]]]


def count(n: int, one: str, many: str = "") -> str:
    return f"{n:,} {one if n == 1 else many or one + 's'}"


def rounded(number: Record, digits: int = 6) -> str:
    value = number["value"]
    return value if value[-1] in "f]" else f"{Context(prec=digits).plus(Decimal(value)):g}"


def brief(number: Record, length: int = 40) -> str:
    """Such as `3/4*ln(2) ≈ 0.519860`."""
    exact = number["exact"]
    if exact is None or len(exact) > length:
        return rounded(number)
    return f"{exact} ≈ {rounded(number)}" if "/" in exact or "ln" in exact else str(exact)


def failure(made: Record) -> str:
    where = f", after {made['history']}" if made["history"] else ""
    return f"{brief(made['left'])} {made['relation']} {brief(made['right'])} is false{where}"


def sizes(record: Record) -> str:
    hypotheses = count(record["hypotheses"], "hypothesis", "hypotheses")
    return f"{count(record['slots'], 'slot')}, {hypotheses}, {count(record['beliefs'], 'belief')}"


def quantities(record: Record, length: int = 40) -> Table:
    """Exact forms past the length are left to `--exact` and to JSON."""
    rows = [
        [key, number["value"], number["exact"] if 0 < len(number["exact"] or "") <= length else ""]
        for key, number in record["quantities"].items()
    ]
    return ["quantity", "value", "exact"], rows


def claims(record: Record) -> Table:
    rows = [
        [c["id"], c["verdict"], failure(c["failure"]) if "failure" in c else c["detail"]]
        for c in record["claims"]
    ]
    return ["claim", "verdict", "reach or reason"], rows

"""Records as tables and sentences, for the terminal and for the reports alike."""

from collections import Counter
from collections.abc import Iterable
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from math import inf

from uiai.words import count, listed
from uiai_reports.formats.blocks import Table
from uiai_reports.records import Record

_LONGEST = 40  # characters of an exact form


def rounded(number: Record, digits: int = 6) -> str:
    if (value := number["value"]) is None:
        return value_text(number)
    context = Context(prec=digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return value if value[-1] in "f]" else f"{context.plus(Decimal(value)):g}"


def value_text(number: Record) -> str:
    return str(number["value"] or f"undecided: from {number['lower']} to {number['upper']}")


def _compact(number: Record) -> str:
    """Such as `3/4`, `0.519860 [3/4*ln(2)]`, or digits alone where the exact form is long."""
    exact = _exact(number)
    return f"{rounded(number)} [{exact}]" if "ln" in exact else exact or rounded(number)


def compared(made: Record) -> str:
    """The two sides, with the sign that really stands between them."""
    left, right, gap = made["left"], made["right"], made["gap"]
    where = f", after {made['history']}" if made["history"] else ""
    by = f", by {rounded(gap, 3)}" if gap and rounded(left, 4) == rounded(right, 4) else ""
    note = f", {made['note']}" if made["note"] else ""
    return f"{_compact(left)} {made['order']} {_compact(right)}{by}{where}{note}"


def sizes(record: Record) -> str:
    slots = inf if record["slots"] == "inf" else record["slots"]
    hypotheses = count(record["hypotheses"], "hypothesis", "hypotheses")
    return f"{count(slots, 'slot')}, {hypotheses}, {count(record['beliefs'], 'belief')}"


def verdicts(record: Record) -> str:
    return f"Verdicts: {tally(map(verdict, record['claims']))}"


def verdict(claim: Record) -> str:
    """A bare verdict is kept for a claim that says something, and that was checked by itself."""
    if claim.get("idle"):
        return "holds idly"
    if claim.get("by_proof"):
        return "holds by proof"
    said: str = claim["verdict"]
    return f"{said} given the theorem" if claim.get("rests_on_theorem") else said


def theorem_note(record: Record) -> list[str]:
    keys = [key for key, number in record["quantities"].items() if number.get("rests_on_theorem")]
    return [f"The brackets around {listed(keys)} rest on the report's theorem."] if keys else []


def tally(words: Iterable[str]) -> str:
    return ", ".join(f"{word} {n:,}" for word, n in Counter(words).most_common())


def quantities(record: Record) -> Table:
    rows = [[key, value_text(n), _exact(n)] for key, n in record["quantities"].items()]
    return Table(["quantity", "value", "exact"], rows)


def distribution(record: Record, key: str) -> Table:
    """Large deviations also have their tail, beside the bound that `deviation-tail` gives it."""
    chances = enumerate(record["distributions"][key])
    rows = [[str(k), value_text(chance), _exact(chance)] for k, chance in chances]
    if key != "large_deviations":
        return Table([key, "chance", "exact"], rows)
    tails = (
        [value_text(each["chance"]), value_text(each["bound"])] for each in record["deviation_tail"]
    )
    rows = [row + tail for row, tail in zip(rows, [["", ""], *tails], strict=True)]
    return Table([f"k = {key}", "chance", "exact", "k or more", "r · C / (2ε²k)"], rows)


def _exact(number: Record) -> str:
    """Exact forms that are long are left to `--exact` and to JSON."""
    exact: str = number["exact"] or ""
    return exact if len(exact) <= _LONGEST else ""


def claims(record: Record) -> Table:
    rows = [
        [c["id"], verdict(c), compared(c["failure"]) if "failure" in c else c["detail"]]
        for c in record["claims"]
    ]
    return Table(["claim", "verdict", "reach or reason"], rows)

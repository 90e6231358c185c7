"""A search as a record, and the sentences that the terminal and the report both draw from it."""

import shlex
from dataclasses import asdict

from uiai import to_document
from uiai.model.agents import as_agent
from uiai.words import count
from uiai_properties import PREMISES, judge
from uiai_properties.claims.judging import claim_for
from uiai_properties.search import Search
from uiai_properties.search.families import CHECKED_SLOTS
from uiai_properties.search.goals import Refuting
from uiai_reports import records
from uiai_reports.formats.blocks import Table
from uiai_reports.records import Record
from uiai_reports.tables import compared, rounded

_OUTCOMES = {
    "not-applicable": "did not meet a premise that it keeps",
    "too-large": "were too large to judge",
    "undefined": "gave an expression with no value",
    "undecided": "could not be decided: no enclosure tells the two sides apart",
}
_SHAPE = (
    "Those have automata over two symbols, one-symbol prompts, fixed-length actions, ε = 1/4, the "
    "agent {agent}, at least one slot, and one ρ for all slots, above 0 and below 1."
)


def search_record(search: Search, options: tuple[str, ...] = ()) -> Record:
    """`options` are those beyond the premises and the seed that repeat the search."""
    claim, tried, found = search.claim, search.tried, search.counterexample
    closest, shown = search.closest, found or search.instance
    record: Record = {
        "verdict": search.verdict,
        "claim": claim.id,
        "maximise": search.expression,
        "symbols": claim.symbols,
        "words": claim.words,
        "place": claim.place,
        "without": list(search.without),
        "assuming": list(search.leeway.assuming),
        "agent": as_agent(search.leeway.agent).name,
        "seed": search.seed,
        "options": list(options),
        "instance": shown and to_document(shown),
        "closest": closest and to_document(closest),
        "method": search.method,
        "interrupted": search.interrupted,
        "instances": tried.outcomes.total(),
        "outcomes": dict(sorted(tried.outcomes.items())),
        "undecided": search.is_undecided,
        "judged": tried.outcomes["holds"] + tried.outcomes["fails"],
        "broke": {premise: tried.broke[premise] for premise in search.without},
        "idle": tried.idle.total(),
        "why_idle": dict(tried.idle),
        "learners": tried.learners,
        "partial": tried.partial,
        "sought_family": search.family and search.family.quantity,
        "largest": {"slots": tried.slots, "hypotheses": tried.hypotheses},
        "scopes": [
            {"scope": str(scope), **asdict(scope), "instances": listed, "cleared_slots": cleared}
            for scope, listed, cleared in search.swept
        ],
        "family": None,
    }
    if search.expression:
        unknown = {"value": None, "exact": None}
        record |= unknown if search.value is None else records.number(search.value)
        record["supremum"] = "at least the value, and it may be larger"
    if found:
        record["failure"] = records.comparison(judge(found.conjectures[0], found).comparisons[-1])
    if closest:
        nearest = max(judge(claim.id, closest).comparisons, key=Refuting(claim).height)
        record["closest_comparison"] = records.comparison(nearest)
    if found and (family := search.family):
        costs = {str(n): records.number(total) for n, total in search.growth.items()}
        record["family"] = {"quantity": family.quantity, "words": family.words, "costs": costs}
    return record


def headline(record: Record) -> str:
    asked = record["maximise"] or record["claim"]
    if record["without"]:
        asked += f" without {' and '.join(record['without'])}"
    if assumed := [p for p in record["assuming"] if p not in claim_for(record["claim"]).premises]:
        asked += f", assuming {' and '.join(assumed)}"
    if any(option.startswith("--agent") for option in record["options"]):
        asked += f", for the agent {record['agent']}"
    if record["maximise"]:
        outcome = f"reaches {rounded(record)}" if record["instance"] else "no value found"
    else:
        outcome = "refuted" if record["instance"] else "no counterexample found"
    if record["undecided"]:
        outcome += ", which leaves it undecided"
    return f"{asked}: {outcome}"


def finding(record: Record) -> list[str]:
    instance = record["instance"]
    hypotheses = count(len(instance["hypotheses"]), "hypothesis", "hypotheses")
    size = f"{count(instance['slots'], 'slot')} and {hypotheses}"
    if record["maximise"]:
        return [
            f"That is its value on this instance, with {size}. It is only a lower bound on the "
            "supremum, since an instance that was not tried may give more."
        ]
    if not record["family"]:
        return [f"It fails with {size}: {compared(record['failure'])}."]
    return [
        "Here the bound itself grows without limit, so what fails is that any constant bounds the "
        f"cost. {record['family']['words']} The pattern was checked exactly for "
        f"{CHECKED_SLOTS:,} slots.",
        f"With {size} it breaks {instance['conjectures'][0]}: {compared(record['failure'])}.",
    ]


def extent(record: Record) -> list[str]:
    largest, outcomes = record["largest"], record["outcomes"]
    hypotheses = count(largest["hypotheses"], "hypothesis", "hypotheses")
    sizes = f", with up to {count(largest['slots'], 'slot')} and {hypotheses}"
    lines = [
        f"Tried {count(record['instances'], 'instance')}{sizes if largest['slots'] else ''}."
        + "".join(
            f" Of these, {outcomes[k]:,} {text}." for k, text in _OUTCOMES.items() if k in outcomes
        )
    ]
    if record["partial"]:
        lines[0] += f" In {record['partial']:,}, only the earliest histories were judged."
    if record["learners"]:
        lines[0] += f" In {record['learners']:,}, a generator learns."
    is_refuted = record["verdict"] == "refuted"
    lines[0] += f" Found by {record['method']}." if is_refuted else _caveats(record)
    cleared = [_cleared(scope) for scope in record["scopes"] if scope["cleared_slots"]]
    if record["maximise"]:
        lines += [f"They include {each}." for each in cleared]
    elif cleared and is_refuted:
        lines.append(
            "The counterexample lies outside the simpler instances that were tried first, which "
            f"were {'; and '.join(cleared)}."
        )
    else:
        lines += [f"None among {each}." for each in cleared]
    if cleared:
        instead = {premise: PREMISES[premise].instead for premise in record["without"]}
        changes = (f"Without {p}: {said[0].lower()}{said[1:]}" for p, said in instead.items())
        lines.append(" ".join([_SHAPE.format(agent=record["agent"]), *changes]))
    if record["interrupted"]:
        lines.append("Interrupted: this is what had been found.")
    return lines


def _cleared(scope: Record) -> str:
    if scope["cleared_slots"] == scope["slots"]:
        return f"all {scope['instances']:,} instances with {scope['scope']}"
    rest = scope["scope"].partition(", ")[2]
    return f"all instances with slots ≤ {scope['cleared_slots']}, {rest}"


def _caveats(record: Record) -> str:
    """Why finding nothing may say less than the number of instances suggests."""
    if not record["judged"]:
        return " None could be judged."
    said = []
    if quantity := record["sought_family"]:
        said.append(f"Each was tried only as the start of a family with {quantity} unbounded.")
    for reason, number in record["why_idle"].items():
        said.append(f"In {number:,} it held only idly: {reason}.")
    for premise, broke in record["broke"].items():
        if not broke and not quantity:
            said.append(f"None of them breaks {premise}. {PREMISES[premise].instead}")
        elif broke < record["judged"] and not quantity:
            said.append(f"Only {broke:,} of those judged break {premise}.")
    return "".join(f" {sentence}" for sentence in said)


def growth(record: Record) -> Table:
    family = record["family"]
    rows = [[n, rounded(cost)] for n, cost in family["costs"].items()]
    return Table(["slots", family["quantity"]], rows)


def command(record: Record) -> str:
    without = [word for premise in record["without"] for word in ("--without", premise)]
    options = [*without, "--seed", str(record["seed"]), *record["options"]]
    if record["maximise"]:
        return shlex.join(["uiai", "refute", "--maximise", record["maximise"], *options])
    claim = record["claim"]
    return shlex.join(
        ["uiai", "refute", *([*options, "--", claim] if claim[0] == "-" else [claim, *options])]
    )

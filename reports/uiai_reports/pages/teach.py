"""The record of `uiai teach`, and what the terminal and the report show of it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate

from uiai import Real
from uiai.imitation import ProgramLesson, SampledRun, sample_run
from uiai.imitation.sampling import Slot
from uiai.words import count
from uiai_properties.claims.case import Case
from uiai_properties.claims.claim import Exact
from uiai_properties.examples.tasks import TASKS
from uiai_reports import records, tables
from uiai_reports.formats.blocks import Block, Figure, Heading, Table, Text
from uiai_reports.formats.folder import report_files
from uiai_reports.records import Record

_DIGITS = 12  # of the figures that come once for each slot


def teach_record(
    task: str, slots: int, rho: str, seed: int, update: Callable[[str], None]
) -> Record:
    update("building the class")
    lesson = TASKS[task].lesson(slots, rho)
    update(f"sampling a run of {slots:,} slots")
    run = sample_run(lesson, slots, seed)
    update("certifying the expected cost")
    evaluation = lesson.certify()
    case = Case(evaluation.instance)
    case.evaluation = evaluation
    budget = None
    if isinstance(lesson, ProgramLesson):
        budget = {"listed": lesson.listed, **vars(lesson.budget)}
    so_far = accumulate(slot.agent_kl for slot in evaluation.by_slot[1:])
    return {
        "task": task,
        "goal": TASKS[task].goal,
        "deterministic": evaluation.targets_are_certain,
        "rho": str(lesson.rho),
        "programs": budget,
        "class_size": len(lesson.hypotheses),
        "world": lesson.world,
        "world_weight": records.number(lesson.hypotheses[0].weight),
        **records.judged_case(case, records.Question()),
        "agent_kl_so_far": [_number(total) for total in so_far],
        "run": {"seed": seed, **_run(run)},
    }


def _number(value: Exact) -> Record:
    return {"value": Real(value).decimal(_DIGITS)}


def _run(run: SampledRun) -> Record:
    late = run.late_and_new
    return {
        "dropped_on_halting": run.halted,
        "agent_kl": _number(run.agent_kl),
        "late_new_prompts": {
            "count": len(late),
            "worst_mismatch": _number(max(slot.mismatch for slot in late)),
            "memoriser_best_mismatch": _number(min(s.memoriser_mismatch or 0 for s in late)),
        }
        if late
        else None,
        "leaders": [{"name": name, "weight": _number(w)} for name, w in run.slots[-1].leaders],
        "slots": list(map(_slot, run.slots)),
    }


def _slot(slot: Slot) -> Record:
    # A long posterior gives an exact form that is slow to reduce, and too long to be kept.
    is_long = slot.world_weight.denominator.bit_length() > 256
    return {
        "slot": slot.number,
        "prompt": slot.prompt,
        "new": slot.is_new,
        "by": slot.by,
        "action": slot.action,
        "kl": {**_number(slot.kl), "exact": None if is_long else slot.kl.short()},
        "mismatch": _number(slot.mismatch),
        "memoriser_mismatch": _number(slot.memoriser_mismatch or 0),
        "world_weight": _number(slot.world_weight),
        "leader": slot.leaders[0][0],
    }


def summary(record: Record) -> Iterator[Block]:
    yield from _setting(record)
    yield from _expected(record)
    if any(claim["verdict"] in ("fails", "undecided") for claim in record["claims"]):
        yield tables.claims(record)
    yield from _sampled(record)


def teach_files(record: Record) -> dict[str, str]:
    expected, mismatches = _figures(record)
    blocks = [*_setting(record), *_expected(record), expected, *_sampled(record), mismatches]
    blocks += [Heading("Quantities and claims, over the certified slots")]
    return report_files(record, [*blocks, tables.quantities(record), tables.claims(record)])


def _setting(record: Record) -> Iterator[Block]:
    yield Heading(f"uiai teach {record['task']}: {record['goal']}", 1)
    if programs := record["programs"]:
        what = (
            f"all {programs['listed']:,} programs of up to {programs['bits']} bits, run for "
            f"{programs['steps']} steps and merged into {record['class_size']:,} hypotheses. "
            "They give the rule from prompt to action; the schedule of prompts is a frame that "
            "they share"
        )
    else:
        what = f"a chosen finite one, of {record['class_size']} hypotheses with equal weights"
    yield Text(
        f"The class is {what}. The world is “{record['world']}”, of weight "
        f"{tables.rounded(record['world_weight'], 3)}, and ρ = {record['rho']}."
    )


def _expected(record: Record) -> Iterator[Block]:
    totals, merged = record["quantities"], record["hypotheses"]
    yield Heading(f"Expected cost, certified over every run of {count(record['slots'], 'slot')}")
    yield Table(
        ["slots", *map(str, range(1, record["slots"] + 1)), "bound"],
        [["agent_kl", *(_short(n) for n in [*record["agent_kl_so_far"], totals["bound"]])]],
    )
    yield Text(
        f"agent_kl = {tables.rounded(totals['agent_kl'])} nats, against the bound "
        f"r·C = {tables.rounded(totals['bound'])}. {tables.verdicts(record)}."
    )
    if merged < record["class_size"]:
        yield Text(f"Merging the hypotheses that these slots cannot tell apart leaves {merged:,}.")


def _sampled(record: Record) -> Iterator[Block]:
    run = record["run"]
    slots, late = run["slots"], run["late_new_prompts"]
    yield Heading(f"One sampled run of {count(len(slots), 'slot')}, with seed {run['seed']}")
    headings = ["slot", "prompt", "new", "by", "action", "KL", "mismatch", "memoriser", "leader"]
    yield Table(headings, list(map(_row, _some(slots))))
    yield Text(
        "The table has some of the slots. KL and mismatch compare the agent's law of the action "
        "with the world's, whoever then wrote it. “memoriser” is the mismatch of a rule that only "
        "repeats what followed the same prompt before, and “leader” is the likeliest hypothesis."
    )
    dropped = run["dropped_on_halting"]
    yield Text(
        f"The agent's slots cost {tables.rounded(run['agent_kl'], 4)} nats in all. The bound is "
        "on the mean over runs, so one run may pass it. The JSON has every slot."
        + (f" Before it, {count(dropped, 'run')} ended early on ⊥." if dropped else "")
    )
    if late:
        yield Text(
            f"The last quarter has {count(late['count'], 'prompt')} never seen before. "
            f"There the highest chance of a mismatch is {_short(late['worst_mismatch'])}; "
            f"the lowest for the memoriser alone is {_short(late['memoriser_best_mismatch'])}."
            + ("" if record["deterministic"] else " Two draws from f itself differ, so go by KL.")
        )
    yield Table(
        ["leading hypotheses at the last slot", "weight"],
        [[leader["name"], tables.rounded(leader["weight"])] for leader in run["leaders"]],
    )


def _short(number: Record) -> str:
    return tables.rounded(number, 3)


def _some(slots: Sequence[Record]) -> list[Record]:
    """The first eight, new prompts at doubling distances, and the last two."""
    numbers = {*range(1, 9), *(2**k + 1 for k in range(3, 20)), len(slots) - 1, len(slots)}
    return [slot for slot in slots if slot["slot"] in numbers]


def _row(slot: Record) -> list[str]:
    return [
        str(slot["slot"]),
        slot["prompt"],
        "new" if slot["new"] else "",
        slot["by"],
        slot["action"] or "(empty)",
        *(_short(slot[key]) for key in ("kl", "mismatch", "memoriser_mismatch")),
        slot["leader"],
    ]


def _figures(record: Record) -> Iterator[Figure]:
    from uiai_reports.formats.plots import BLUE, GREY, RED, Line, plot  # loads Matplotlib

    costs = [float(total["value"]) for total in record["agent_kl_so_far"]]
    xs, bound = range(1, len(costs) + 1), float(record["quantities"]["bound"]["value"])
    lines = [Line("agent_kl", xs, costs), Line("bound", xs, [bound] * len(xs), GREY, dashed=True)]
    caption = "The expected cost so far, against r · C."
    yield Figure("expected-cost.svg", plot(lines, "slots", "nats"), caption)
    new = [slot for slot in record["run"]["slots"] if slot["new"]]
    writers = ("the agent", "mismatch", BLUE), ("the memoriser alone", "memoriser_mismatch", RED)
    lines = [
        Line(label, [slot["slot"] for slot in new], [float(s[key]["value"]) for s in new], colour)
        for label, key, colour in writers
    ]
    yield Figure(
        "new-prompts.svg",
        plot(lines, "slot", "chance of a mismatch", log_x=True),
        "The chance of a mismatch on each prompt that had never been seen before.",
    )

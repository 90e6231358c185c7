"""`uiai check`."""

from pathlib import Path
from typing import Annotated

from uiai import QUANTITIES, InvalidInput, limits, load
from uiai.errors import at
from uiai.evaluator.work import watched
from uiai_cli.options import Argument, Option
from uiai_cli.terminal import Json, Out, progress, save_report, say, say_blocks, say_json, status_of
from uiai_reports import records, tables
from uiai_reports.formats.blocks import Text
from uiai_reports.records import Question, Record

_DIGITS = "Significant digits: by default 10, or 30 in JSON and CSV if the slots are finite."
_DISTRIBUTION = "Give the chance of each count in one run: of mismatches, or of large_deviations."
_VARY = "Check at each of these values of a key of the file. Several make a grid."


def check(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="In TOML or JSON.")],
    quantity: Annotated[
        list[str] | None, Option(metavar="KEY", help="Only these quantities, and no claims.")
    ] = None,
    distribution: Annotated[list[str] | None, Option(metavar="KEY", help=_DISTRIBUTION)] = None,
    digits: Annotated[int | None, Option(min=1, max=limits.DIGITS, help=_DIGITS)] = None,
    exact: Annotated[bool, Option(help="Give exact forms of any length.")] = False,
    histories: Annotated[
        int | None, Option(min=1, help="How many histories the claims on single laws cover.")
    ] = None,
    vary: Annotated[list[str] | None, Option(metavar="KEY=V1,V2", help=_VARY)] = None,
    csv: Annotated[bool, Option(help="Print a row for each point, as CSV.")] = False,
    json: Json = False,
    out: Out = None,
) -> None:
    """Give the quantities of your own instances, and judge every claim on them."""
    if csv and json:
        raise InvalidInput("give --csv or --json, not both")
    if distribution and (vary or csv) and not json:
        raise InvalidInput("a row has no room for a distribution; with --vary, use --json")
    question = Question(
        keys=[QUANTITIES[key].key for key in quantity or ()],
        digits=digits or (None if csv or json else records.DIGITS_TO_READ),
        exact=exact,
        histories=histories,
        distributions=list(dict.fromkeys(distribution or ())),
    )
    if vary or csv:
        from uiai_cli.sweeps import check_sweep

        raise SystemExit(check_sweep(files, vary or (), question, csv=csv, json=json, out=out))
    if out:
        from uiai_reports.pages.check import check_files, instance_record
    instances = [load(file) for file in files]
    answers, pages = [], []
    for file, instance in zip(files, instances, strict=True):
        with (
            at(file),
            progress(f"checking {file}") as update,
            watched(update, f"checking {file}: "),
        ):
            found, totals = records.check(instance, question)
            record = {"file": str(file), **found}
            if out:
                pages.append(instance_record(totals) | record)
        answers += records.answers(record)
        if json:
            say_json(record)
        else:
            show(record, exact)
    if out:
        save_report(out, check_files(pages))
    raise SystemExit(status_of(answers))


def show(record: Record, exact: bool) -> None:
    """Exact forms of any length stand below their table, as they would not fit in it."""
    say(f"{record['file']}: {tables.sizes(record)}\n")
    say_blocks([tables.quantities(record), *map(Text, tables.theorem_note(record))])
    numbers = dict(record["quantities"])
    for key, chances in record.get("distributions", {}).items():
        say_blocks([tables.distribution(record, key)])
        numbers |= {f"the chance that {key} is {k}": each for k, each in enumerate(chances)}
    if exact:
        forms = (f"{key} = {n['exact'] or 'no exact form is known'}" for key, n in numbers.items())
        say("\n".join(forms) + "\n")
    if "claims" in record:
        say_blocks([tables.claims(record)])

"""`uiai teach`."""

from typing import Annotated

from uiai.errors import InvalidInput, unknown
from uiai_cli.options import Argument, Option
from uiai_cli.terminal import (
    Json,
    Out,
    Seed,
    progress,
    save_report,
    say,
    say_json,
    say_table,
    status_of,
)

_TASKS = (
    "From the listed programs: copy, negate, parity, noisy-copy. From a chosen class: pomdp, "
    "safety, tradeoff, comparisons, constitution, synthesis, norms, pluralism."
)


def teach(
    task: Annotated[str, Argument(metavar="TASK", help=_TASKS)],
    slots: Annotated[
        int | None, Option(min=1, help="Of the sampled run. Each task has its own default.")
    ] = None,
    rho: Annotated[str, Option(help="The chance that the agent gets a slot.")] = "1/2",
    seed: Seed = 0,
    json: Json = False,
    out: Out = None,
) -> None:
    """Teach the agent a function or a mix of schemas, and show its learning against the bound."""
    from uiai_properties.examples.tasks import TASKS
    from uiai_reports.formats.blocks import Heading, Table, Text
    from uiai_reports.pages import teach as report

    if task not in TASKS:
        raise InvalidInput(f"{unknown('task', task, TASKS)}. The tasks: {', '.join(TASKS)}")
    with progress(f"teaching {task}") as update:
        record = report.teach_record(task, slots or TASKS[task].slots, rho, seed, update)
    if json:
        say_json(record)
    else:
        for block in report.summary(record):
            match block:
                case Heading(text) | Text(text):
                    say(text)
                case Table(headings, rows):
                    say_table(headings, [list(map(str, row)) for row in rows])
            say()
    if out:
        from uiai_reports.formats.folder import report_files

        with progress("drawing the plots"):
            blocks = list(report.page(record))
        save_report(out, report_files(record, blocks))
    raise SystemExit(status_of(claim["verdict"] for claim in record["claims"]))

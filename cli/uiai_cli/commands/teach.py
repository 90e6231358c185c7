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
    say_blocks,
    say_json,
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
    from uiai_reports.pages import teach as report

    if task not in TASKS:
        raise InvalidInput(f"{unknown('task', task, TASKS)}. The tasks: {', '.join(TASKS)}")
    with progress(f"teaching {task}") as update:
        record = report.teach_record(task, slots or TASKS[task].slots, rho, seed, update)
    if json:
        say_json(record)
    else:
        say_blocks(report.summary(record))
    if out:
        save_report(out, report.teach_files(record))
    raise SystemExit(status_of(claim["verdict"] for claim in record["claims"]))

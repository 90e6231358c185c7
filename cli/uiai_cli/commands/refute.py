from typing import Annotated, Any

from uiai import InvalidInput, dumps, from_document
from uiai.model.agents import AGENTS
from uiai_cli.options import Argument, Option
from uiai_cli.terminal import (
    Exit,
    Json,
    Out,
    Seed,
    progress,
    save_report,
    say,
    say_blocks,
    say_json,
)
from uiai_properties import CONJECTURES
from uiai_reports.records import Record
from uiai_reports.tables import compared


def _size(text: str) -> Any:
    return Option(min=1, help=f"With --exhaustive: {text}")


def refute(
    claim: Annotated[
        str | None,
        Argument(
            metavar="[CLAIM]",
            help='A claim\'s id, an inequality such as "agent_kl <= evidence_budget", or one of '
            f"{', '.join(CONJECTURES)}.",
        ),
    ] = None,
    maximise: Annotated[
        str | None,
        Option(
            metavar="EXPRESSION",
            help='In place of a claim: seek the largest value of, say, "agent_kl / bound".',
        ),
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="PREMISE", help="Drop this premise.")
    ] = None,
    assuming: Annotated[
        list[str] | None,
        Option(metavar="PREMISE", help="Search only where this premise holds."),
    ] = None,
    agent: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help=f"Use this agent, and drop the premises that it breaks: {', '.join(AGENTS)}.",
        ),
    ] = None,
    seed: Seed = 0,
    effort: Annotated[int, Option(min=1, max=10_000, help="Search so many times as far.")] = 1,
    exhaustive: Annotated[
        bool, Option(help="Try every instance up to a size, smallest first.")
    ] = False,
    slots: Annotated[int | None, _size("most slots (2).")] = None,
    hypotheses: Annotated[int | None, _size("most hypotheses (2).")] = None,
    states: Annotated[int | None, _size("most states of a generator (1).")] = None,
    denominator: Annotated[int | None, _size("largest denominator (3).")] = None,
    length: Annotated[int | None, _size("most symbols in an action (1).")] = None,
    jobs: Annotated[
        int | None,
        Option(min=1, max=1024, help="Use so many processes (one for each core, up to 10)."),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use the Dask cluster here.")
    ] = None,
    json: Json = False,
    out: Out = None,
) -> None:
    """Search for a smallest counterexample to a claim, or to a conjecture of your own."""
    from uiai_properties import search as searching
    from uiai_properties.search.workers import default_jobs, workers
    from uiai_reports.searches import search_record

    names = ("slots", "hypotheses", "states", "denominator", "length")
    asked = dict(zip(names, (slots, hypotheses, states, denominator, length), strict=True))
    sizes: dict[str, Any] = {key: value for key, value in asked.items() if value}
    if sizes and not exhaustive:
        raise InvalidInput(f"--{next(iter(sizes))} sizes an exhaustive search; add --exhaustive")
    scope = searching.Scope(**sizes) if exhaustive else None
    options = [f"--assuming={premise}" for premise in assuming or ()]
    if agent is not None:
        options.append(f"--agent={agent}")
    if exhaustive:
        options.append("--exhaustive")
    if effort > 1:
        options.append(f"--effort={effort}")
    options += [f"--{key}={value}" for key, value in sizes.items()]
    with progress("searching") as report, workers(jobs or default_jobs(), scheduler) as executor:
        search = searching.refute(
            claim,
            without or (),
            maximise=maximise,
            assuming=assuming or (),
            agent=agent,
            seed=seed,
            effort=effort,
            scope=scope,
            executor=executor,
            report=report,
        )
        record = search_record(search, tuple(options))
    if json:
        say_json(record)
    else:
        show(record)
    if out:
        from uiai_reports.pages.counterexample import explained, search_files

        with progress("writing the report"):
            save_report(out, search_files(record | explained(search)), search.interrupted)
    unrefuted = Exit.UNDECIDED if search.is_undecided else Exit.WELL
    raise SystemExit(Exit.FAILS if search.counterexample else unrefuted)


def show(record: Record) -> None:
    from uiai_reports import searches

    say(searches.headline(record))
    if record["symbols"] != record["claim"] and not record["maximise"]:
        say(f"  {record['symbols']}")
    say()
    if record["instance"]:
        say("\n".join(searches.finding(record)) + "\n")
    elif record["closest"]:
        say(f"The closest was this, with {compared(record['closest_comparison'])}.\n")
    if record["family"]:
        say_blocks([searches.growth(record)])
    if instance := record["instance"] or record["closest"]:
        say(dumps(from_document(instance)))
    say("\n".join(searches.extent(record)))

from pathlib import Path
from typing import Annotated

import typer

from uiai import limits, load
from uiai.files.errors import at
from uiai_cli import records, tables
from uiai_cli.records import Record
from uiai_cli.terminal import (
    Json,
    Out,
    progress,
    say,
    say_json,
    say_table,
    status_of,
)
from uiai_properties.claims.case import Case


def check(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="In TOML or JSON.")],
    digits: Annotated[int, typer.Option(min=1, max=limits.DIGITS, help="Significant digits.")] = 30,
    exact: Annotated[bool, typer.Option("--exact", help="Give exact forms of any length.")] = False,
    histories: Annotated[
        int | None, typer.Option(min=1, help="How many histories the claims on single laws cover.")
    ] = None,
    json: Json = False,
    out: Out = None,
) -> None:
    """Give the quantities of your own instances, and judge every claim on them."""
    instances = [load(file) for file in files]
    results, pages = [], []
    for file, instance in zip(files, instances, strict=True):
        with at(file), progress(f"checking {file}"):
            case = Case(instance, histories)
            record = {"file": str(file), **records.checked(case, digits, exact)}
            if out:
                from uiai_cli.reports.instance import instance_record

                pages.append({**record, **instance_record(case)})
        results += [claim["verdict"] for claim in record["claims"]]
        if json:
            say_json(record)
        else:
            show(record, exact)
    if out:
        from uiai_cli.reports.instance import write_checks

        write_checks(out, pages)
    raise typer.Exit(status_of(results))


def show(record: Record, exact: bool) -> None:
    say(f"{record['file']}: {tables.sizes(record)}\n")
    say_table(*tables.quantities(record, 0 if exact else 40))
    for key, number in record["quantities"].items() if exact else ():
        say(f"{key} = {number['exact']}")
    say()
    say_table(*tables.claims(record))
    say()

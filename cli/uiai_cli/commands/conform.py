"""`uiai conform`."""

from pathlib import Path
from typing import Annotated

from uiai_cli.options import Argument, Option
from uiai_cli.terminal import Json, Out, Seed, progress, save_result, say, say_json, status_of


def conform(
    command: Annotated[
        list[str], Argument(metavar="-- COMMAND...", help="The program and its arguments.")
    ],
    seed: Seed = 0,
    preset: Annotated[
        str, Option(help="The precision: float64, float32, float16 or bfloat16.")
    ] = "float64",
    rtol: Annotated[float | None, Option(help="Replace the preset's relative error.")] = None,
    atol: Annotated[float | None, Option(help="Replace the preset's absolute error.")] = None,
    domain: Annotated[
        list[str] | None,
        Option(
            metavar="LIMIT",
            help="The tensors that it is meant for, like finite, padding=right or positions=4096.",
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="PATTERN", help="Only this operation, or ids like 'weigh/gate-*'."),
    ] = None,
    expect: Annotated[
        Path | None,
        Option(metavar="FILE", help='Checks that must fail, in TOML: "id" = "reason".'),
    ] = None,
    replay: Annotated[
        Path | None,
        Option(metavar="FILE", help="Run the requests of a saved failures.json instead."),
    ] = None,
    timeout: Annotated[float, Option(help="Seconds to wait for one reply.")] = 20,
    out: Out = None,
    json: Json = False,
) -> None:
    """Test a program that speaks the oracle protocol, and say what is wrong with it."""
    from uiai_properties import conformance
    from uiai_properties.conformance import checks
    from uiai_properties.conformance.tolerance import presets

    with progress("starting") as show:
        report = conformance.conform(
            conformance.Program(command, timeout),
            seed=seed,
            tolerance=presets.preset(preset, rtol, atol),
            domain=conformance.Domain.from_words(domain or ()),
            expect=checks.expected_failures(expect) if expect else None,
            only=only or (),
            checks=checks.saved_checks(replay) if replay else None,
            progress=show,
        )
    if json:
        say_json(report.to_json())
    else:
        say(str(report))
    if out:
        save_result(out, report.files())
    raise SystemExit(status_of([report.verdict]))

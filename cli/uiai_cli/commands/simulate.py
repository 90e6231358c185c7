"""`uiai simulate`."""

from math import isinf
from pathlib import Path
from typing import Annotated, Any

from uiai_cli.options import Argument, Option
from uiai_cli.terminal import Json, Seed, progress, say, say_json, say_table

_COLUMNS = 6


def simulate(
    file: Annotated[Path, Argument(metavar="FILE", help="An instance, in TOML or JSON.")],
    runs: Annotated[
        int | None, Option(help="By default, as many as take a few seconds.", min=2)
    ] = None,
    quantity: Annotated[
        list[str] | None,
        Option(metavar="KEY", help="Estimate only this quantity. The option may repeat."),
    ] = None,
    transcripts: Annotated[int, Option(help="How many runs to show.", min=0)] = 1,
    show: Annotated[int, Option(help="How many slots of each to show.", min=0)] = 8,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Sample transcripts, and estimate the quantities of an instance that is too large to check."""
    from uiai import fast, load
    from uiai.errors import at

    with progress(f"simulating {file}") as update:
        instance = load(file)
        with at(file):
            simulation = fast.simulate(
                instance,
                runs,
                quantities=quantity or (),
                seed=seed,
                transcripts=transcripts,
                transcript_slots=show,
                progress=update,
            )
    record: dict[str, Any] = {
        "runs": simulation.runs,
        "slots": instance.slots,
        "seed": seed,
        "estimates": {
            key: {"mean": str(mean) if isinf(mean) else mean, "standard_error": error}
            for key, (mean, error) in simulation.estimates.items()
        },
        "left_out": simulation.left_out,
        "ties": simulation.ties,
        "hypotheses": [p.name for p in instance.hypotheses],
        "transcripts": [[entry._asdict() for entry in run] for run in simulation.transcripts],
    }
    if json:
        say_json(record)
        return
    for number, entries in enumerate(record["transcripts"], 1):
        say(f"Run {number}, with the posterior after each token:")
        _say_transcript(entries, [p.name for p in instance.hypotheses])
        say()
    runs_of = f"{simulation.runs:,} runs of {instance.slots:,} slots"
    say(f"Estimates from {runs_of} (seed {seed}); they certify nothing:")
    rows = ([key, *estimate.rounded()] for key, estimate in simulation.estimates.items())
    say_table(["quantity", "estimate", "standard error"], rows)
    for key in simulation.left_out:
        say(f"{key} is left out: it needs all tokens listed, and there are too many.")
    if simulation.ties:
        say(
            f"TV equals ε within rounding in {simulation.ties:.3g} of the agent's slots per run; "
            "those do not count as large deviations."
        )


def _say_transcript(entries: list[dict[str, Any]], names: list[str]) -> None:
    posteriors = [entry["posterior"] for entry in entries if entry["posterior"]]
    peaks = [max(weights) for weights in zip(*posteriors, strict=True)] or [0] * len(names)
    columns = sorted(sorted(range(len(names)), key=lambda i: -peaks[i])[:_COLUMNS])
    rows = [
        [
            str(entry["slot"]),
            "action" if entry["stage"] == "slot" else entry["stage"],
            entry["by"],
            "⊥" if entry["halted"] else " ".join(entry["symbols"]),
            *(f"{entry['posterior'][i]:.3g}" if entry["posterior"] else "refuted" for i in columns),
        ]
        for entry in entries
    ]
    say_table(["slot", "token", "by", "symbols", *(names[i] for i in columns)], rows)
    if len(names) > _COLUMNS:
        say(f"These {_COLUMNS} of {len(names):,} hypotheses weigh the most; --json has all.")

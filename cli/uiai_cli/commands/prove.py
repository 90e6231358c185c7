"""`uiai prove`: the solver proofs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from uiai.errors import InvalidInput
from uiai_cli import terminal
from uiai_cli.terminal import Json, say

if TYPE_CHECKING:
    from uiai_proofs import Proof

Claims = Annotated[
    list[str] | None,
    typer.Argument(metavar="[CLAIM]...", help="Show these proofs in full. Default: all, in brief."),
]
Solver = Annotated[str, typer.Option(metavar="z3|cvc5", help="The solver that checks each step.")]
Export = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Write one SMT-LIB file per obligation into this folder."),
]
NO_SCOPE = "none"
"""The scope of a claim that was asked for and has no proof."""


def prove(
    claims: Claims = None, solver: Solver = "z3", export: Export = None, json: Json = False
) -> None:
    """Prove the claims with a solver, for every finite alphabet, class and horizon."""
    import uiai_proofs
    from uiai.files.saving import write_folder
    from uiai_proofs import explain
    from uiai_properties.claims import CLAIMS, CONJECTURES

    for claim in claims or ():
        if claim in CONJECTURES:
            raise InvalidInput(f"{claim} is false; `uiai refute {claim}` finds a counterexample")
    with terminal.progress("proving") as update:
        proofs = uiai_proofs.prove(claims, solver, progress=lambda id: update(f"proving {id}"))
    if export and proofs:
        files = explain.export(proofs)
        write_folder(export, files)
        terminal.complain(f"wrote {len(files):,} SMT-LIB files to {export}")
    unproved = [id for id in dict.fromkeys(claims or CLAIMS) if id not in {p.claim for p in proofs}]
    if claims:
        proofs += [
            uiai_proofs.Proof(id, "unknown", NO_SCOPE, CLAIMS[id].symbols, 0, frozenset(), solver)
            for id in unproved
        ]
    records = [_record(proof, in_full=bool(claims)) for proof in proofs]
    if json:
        terminal.say_json({"proofs": records, "trusted": explain.TRUSTED})
    elif claims:
        for record in records:
            _say_in_full(record)
        if any(proof.theorems for proof in proofs):
            _say_list("Trusted", [f"- {item}" for item in explain.TRUSTED])
    else:
        _say_in_brief(records, unproved)
    raise typer.Exit(terminal.status_of(proof.verdict for proof in proofs))


def _record(proof: Proof, in_full: bool) -> dict[str, Any]:
    from uiai_proofs import explain
    from uiai_proofs.notation import text

    keys = "claim", "verdict", "scope", "statement", "obligations", "solver", "failure"
    record = {key: getattr(proof, key) for key in keys}
    record["premises"] = sorted(proof.premises)
    record["values"] = dict(proof.values)
    if in_full and proof.scope == "every":
        record["theorems"] = [text(theorem.statement) for theorem in proof.theorems]
        record["notation"] = explain.notation(proof)
        record["definitions"] = explain.definitions(proof)
        record["assumptions"] = explain.assumptions(proof)
        record["lemmas"] = [{"depth": depth, "name": name} for depth, name in explain.tree(proof)]
    return record


def _say_in_brief(records: list[dict[str, Any]], unproved: list[str]) -> None:
    keys = "claim", "verdict", "obligations", "scope"
    terminal.say_table(keys, ([str(record[key]) for key in keys] for record in records))
    say()
    for record in records:
        _say_failure(record)
    say("Scope `every` is all finite alphabets, classes and horizons.")
    if unproved:
        say(f"No solver proof: {', '.join(unproved)}.")
    say("`uiai prove CLAIM` shows a proof's lemmas, and what is trusted.")


def _say_in_full(record: dict[str, Any]) -> None:
    if record["scope"] == NO_SCOPE:
        say("{claim}: {verdict}, as it has no solver proof".format_map(record))
        say("  `uiai verify` checks it on instances.\n")
        return
    say("{claim}: {verdict} with {solver}, {obligations} obligations".format_map(record))
    say(f"  Scope: {record['scope']}")
    say(f"  Statement: {record['statement']}")
    say(f"  Premises: {', '.join(record['premises']) or 'none'}")
    _say_failure(record)
    say()
    if "theorems" in record:
        assumed = record["assumptions"].items()
        for heading, lines in {
            "Formally": record["theorems"],
            "Notation": record["notation"],
            "Definitions": record["definitions"],
            "Assumptions": [f"[{name}] {line}" for name, said in assumed for line in said],
            "Lemmas": ["  " * lemma["depth"] + lemma["name"] for lemma in record["lemmas"]],
        }.items():
            _say_list(heading, lines or ["none"])
            say()


def _say_failure(record: dict[str, Any]) -> None:
    if record["failure"]:
        say("{claim} stops at {failure}".format_map(record))
    for name, value in record["values"].items():
        say(f"  {name} = {value}")


def _say_list(heading: str, lines: list[str]) -> None:
    say(heading)
    for line in lines:
        say(f"  {line}")

"""`uiai prove`: the proofs, checked by a solver and, if asked, by Coq."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from uiai.errors import InvalidInput
from uiai_cli import terminal
from uiai_cli.options import Argument, Option
from uiai_cli.terminal import Json, say

if TYPE_CHECKING:
    from uiai_proofs import Proof
    from uiai_proofs.coq import Outcome

_CLAIMS = "Show these proofs in full. Default: all, in brief."
_SOLVER = "The solver that checks each step."
_EXPORT = "Write one SMT-LIB file per obligation into this folder."
_COQ = "Write a Coq project here, and check it if coqc is there."


def prove(
    claims: Annotated[list[str] | None, Argument(metavar="[CLAIM]...", help=_CLAIMS)] = None,
    solver: Annotated[str, Option(metavar="z3|cvc5", help=_SOLVER)] = "z3",
    export: Annotated[Path | None, Option(metavar="DIR", help=_EXPORT)] = None,
    coq: Annotated[Path | None, Option(metavar="DIR", help=_COQ)] = None,
    json: Json = False,
) -> None:
    """Prove the claims for every finite alphabet, class and horizon, and in Coq their limits."""
    import uiai_proofs
    from uiai_proofs import explain
    from uiai_properties.claims import CONJECTURES

    for claim in claims or ():
        if claim in CONJECTURES:
            raise InvalidInput(f"{claim} is false; `uiai refute {claim}` finds a counterexample")
    with terminal.progress("proving") as update:
        proofs = uiai_proofs.prove(claims, solver, progress=lambda id: update(f"proving {id}"))
    if export:
        files = explain.export(proofs)
        terminal.save_result(export, files)
        terminal.complain(f"wrote {len(files):,} SMT-LIB files to {export}")
    outcome, trusted = None, list(explain.TRUSTED)
    if coq:
        from uiai_proofs.coq import TRUSTED
        from uiai_proofs.coq import export as export_to_coq

        with terminal.progress("writing for Coq") as update:
            outcome = export_to_coq(proofs, coq, progress=update)
        terminal.complain(f"wrote a Coq project to {coq}")
        trusted = list(TRUSTED) if outcome.verdict == "accepted" else trusted
        proofs += [proof for proof in outcome.proofs if proof.scope == "infinite"]

    records = [_record(proof, in_full=bool(claims)) for proof in proofs]
    if json:
        keys = "verdict", "failure", "axioms"
        standing = outcome and {key: getattr(outcome, key) for key in keys}
        terminal.say_json({"proofs": records, "coq": standing, "trusted": trusted})
    elif claims:
        for record in records:
            _say_in_full(record)
        _say_list("Trusted", [f"- {item}" for item in trusted])
        say(f"\n{_standing(outcome, coq)}")
    else:
        _say_in_brief(records)
        say(_standing(outcome, coq))
        say("`uiai prove CLAIM` shows a proof's lemmas, and what is trusted.")
    verdicts = [proof.verdict for proof in proofs]
    if outcome and outcome.failure:
        verdicts.append("unknown")
    raise SystemExit(terminal.status_of(verdicts))


def _standing(outcome: Outcome | None, folder: Path | None) -> str:
    limits = "the limits: an infinite horizon, a countable class and tokens of any length"
    if outcome is None or folder is None:
        return f"`uiai prove --coq DIR` has Coq check these proofs, and {limits}."
    if outcome.verdict == "accepted":
        said = f"Coq accepts all these proofs. {folder / 'Statements.v'} states the finite ones."
        if any(proof.scope == "infinite" for proof in outcome.proofs):
            said += f"\n{folder / 'Report.v'} defines the terms of the infinite ones."
        return said
    if outcome.verdict == "refused":
        return f"Coq refuses the project, so it vouches for nothing. It stops at {outcome.failure}"
    said = (
        "Coq has checked nothing, as there is no coqc on the path. Install Coq and run this "
        f"again to check these proofs, and {limits}."
    )
    return f"{said}\nIt will stop at {outcome.failure}" if outcome.failure else said


def _record(proof: Proof, in_full: bool) -> dict[str, Any]:
    from uiai_proofs import explain

    keys = "claim", "verdict", "scope", "statement", "obligations", "solver", "failure"
    record = {key: getattr(proof, key) for key in keys}
    record["premises"] = sorted(proof.premises)
    record["values"] = dict(proof.values)
    if in_full and proof.scope == "every":
        record["theorems"] = [str(theorem.statement) for theorem in proof.theorems]
        record["notation"] = explain.notation(proof)
        record["definitions"] = explain.definitions(proof)
        record["assumptions"] = explain.assumptions(proof)
        record["lemmas"] = [{"depth": depth, "name": name} for depth, name in explain.tree(proof)]
    return record


def _say_in_brief(records: list[dict[str, Any]]) -> None:
    keys = "claim", "verdict", "obligations", "scope"
    terminal.say_table(keys, ([str(record[key] or "-") for key in keys] for record in records))
    say()
    for record in records:
        _say_failure(record)
    quoted: dict[str, list[str]] = {}
    for record in records:
        if record["scope"] == "infinite":
            quoted.setdefault(record["statement"], []).append(record["claim"])
    for statement, claims in quoted.items():
        _say_list(f"{', '.join(claims)}, from Report.v:", statement.splitlines())
        say()
    say("Scope `every` is all finite alphabets, classes and horizons.")
    if quoted:
        say("Scope `infinite` is an infinite horizon, a countable class and tokens of any length.")


def _say_in_full(record: dict[str, Any]) -> None:
    steps = f", {record['obligations']} obligations" if record["scope"] == "every" else ""
    say("{claim}: {verdict} with {solver}".format_map(record) + steps)
    say(f"  Scope: {record['scope']}")
    say("  Statement: " + "\n  ".join(record["statement"].splitlines()))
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

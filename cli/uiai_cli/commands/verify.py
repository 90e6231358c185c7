from typing import Annotated

from uiai import dumps, from_document
from uiai_cli.options import Option
from uiai_cli.records import Record
from uiai_cli.terminal import Json, Out, Seed, progress, say, say_json, say_table, status_of


def verify(
    examples: Annotated[
        int, Option(min=20, max=1_000_000, help="How many instances to generate.")
    ] = 300,
    seed: Seed = 0,
    json: Json = False,
    out: Out = None,
) -> None:
    """Test every claim on the bundled instances and on generated ones, and prove it by solver."""
    from uiai_cli import verification
    from uiai_proofs import prove
    from uiai_properties import CLAIMS
    from uiai_properties.testing import on_bundled, on_generated

    claims = []
    with progress("starting") as report:
        for index, claim in enumerate(CLAIMS.values(), 1):
            report(f"{index} of {len(CLAIMS)}: {claim.id}")
            sampled = on_bundled(claim), on_generated(claim, examples, seed)
            claims.append(verification.claim_record(claim.id, *sampled, prove([claim.id])))
    record: Record = {"seed": seed, "claims": claims}
    verdicts = [claim["verdict"] for claim in claims]
    if out:
        from uiai_cli.reports.audit import audit_record, write_audit

        with progress("searching") as report:
            record |= audit_record(claims, seed, report)
        write_audit(out, record, f"uiai verify --examples {examples} --seed {seed} --out DIR")
        verdicts += [each["verdict"] for each in (*record["matrix"], record["consistency"])]
    if json:
        say_json(record)
    else:
        show(record)
    raise SystemExit(status_of(verdicts))


def show(record: Record) -> None:
    from uiai_cli import verification

    say_table(*verification.table(record["claims"]))
    say(f"\n{verification.LEGEND}")
    for claim in record["claims"]:
        for evidence in (claim["bundled"], claim["generated"]):
            if evidence.get("instance"):
                say(f"\n# {claim['id']}: {evidence['verdict']} on this instance")
                say(dumps(from_document(evidence["instance"])))
    for cell in record.get("matrix", ()):
        if cell["verdict"] == "refuted":
            say(f"\n{cell['claim']} fails without {cell['premise']}, which it does not list")

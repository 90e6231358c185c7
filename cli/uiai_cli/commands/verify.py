"""`uiai verify`."""

import shutil
from tempfile import TemporaryDirectory
from typing import Annotated

from uiai import InvalidInput, dumps, from_document
from uiai_cli.options import Option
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
from uiai_reports.records import Record


def verify(
    examples: Annotated[
        int, Option(min=20, max=1_000_000, help="How many instances to generate.")
    ] = 300,
    seed: Seed = 0,
    coq: Annotated[
        bool, Option(help="Have Coq check the proofs too, and their infinite cases.")
    ] = False,
    json: Json = False,
    out: Out = None,
) -> None:
    """Test every claim on the bundled instances and on generated ones, and prove it by solver."""
    from uiai_proofs import prove
    from uiai_proofs.consistency import CONSISTENT
    from uiai_properties import CLAIMS
    from uiai_properties.testing import on_bundled, on_generated
    from uiai_reports import verification

    if coq and not shutil.which("coqc"):
        raise InvalidInput("--coq needs Coq, but coqc is not on the path")
    with progress("starting") as report:
        proofs = prove([*CLAIMS, CONSISTENT.claim], progress=lambda id: report(f"proving {id}"))
        if coq:
            from uiai_proofs.coq import export

            with TemporaryDirectory() as folder:
                proofs += export(proofs, folder, progress=report).proofs
        claims = []
        for index, claim in enumerate(CLAIMS.values(), 1):
            report(f"testing {index} of {len(CLAIMS)}: {claim.id}")
            sampled = on_bundled(claim), on_generated(claim, examples, seed)
            own = [proof for proof in proofs if proof.claim == claim.id]
            claims.append(verification.claim_record(claim.id, *sampled, own))
    own = [proof for proof in proofs if proof.claim == CONSISTENT.claim]
    consistency = verification.claim_record(CONSISTENT.claim, None, None, own)
    record: Record = {"seed": seed, "claims": claims, "consistency": consistency}
    if out:
        from uiai_reports.pages import audit

        with progress("searching") as report:
            record |= audit.audit_record(claims, seed, report)
    if json:
        say_json(record)
    else:
        show(record)
    if out:
        options = f"--examples {examples} --seed {seed}{' --coq' if coq else ''}"
        with progress("writing the report"):
            files = audit.audit_files(record, f"uiai verify {options} --out DIR")
        save_report(out, files)
    judged = [*claims, consistency, *record.get("matrix", ())]
    raise SystemExit(status_of(each["verdict"] for each in judged))


def show(record: Record) -> None:
    from uiai_reports import verification
    from uiai_reports.pages import standing

    say_table(*verification.table(record["claims"]))
    say(f"\n{verification.LEGEND}")
    for line in [*standing.beyond_finite(record), *standing.troubles(record)]:
        say(line)
    for claim in record["claims"]:
        for evidence in (claim["bundled"], claim["generated"]):
            if evidence.get("instance"):
                say(f"\n# {claim['id']}: {evidence['verdict']} on this instance")
                say(dumps(from_document(evidence["instance"])))

"""Writes a project, has Coq check it, and says what that shows."""

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from uiai.errors import InternalError
from uiai.files.saving import require_free, write_folder
from uiai_proofs.checking import Proof
from uiai_proofs.coq.project import OPTIONS, Project, project
from uiai_proofs.coq.report import LIMITS

LIBRARY_AXIOMS = frozenset(
    {
        "ClassicalDedekindReals.sig_forall_dec",
        "ClassicalDedekindReals.sig_not_dec",
        "ClassicalEpsilon.constructive_indefinite_description",
        "Classical_Prop.classic",
        "FunctionalExtensionality.functional_extensionality_dep",
    }
)
"""Those of Coq's reals and its classical logic. A proof that rests on any other is refused."""
TRUSTED = (
    "Coq, with the axioms of its own reals and classical logic",
    "the file Report.v, for the infinite case",
    "the file Statements.v, for finite sizes",
)

_ERROR = re.compile(r'^File "[^"]*", line (\d+), characters [^\n]*\nError:\s*(.*)', re.M | re.S)
_NO_VERDICT = re.compile(
    r"Anomaly|Out of memory|Stack overflow|System error|User interrupt|Cannot find|Unable to locate"
)


@dataclass(frozen=True)
class Outcome:
    verdict: Literal["accepted", "refused", "not-run"]
    """`not-run`: the project is written, but there is no `coqc` on the path."""
    proofs: tuple[Proof, ...] = ()
    """What Coq says of each proof, and then of the limits. Their solver is `coq`."""
    failure: str | None = None
    """Why Coq refused the project or, if it has not run, why it will."""
    axioms: tuple[str, ...] = ()


def export(
    proofs: Sequence[Proof],
    folder: str | os.PathLike[str],
    *,
    progress: Callable[[str], None] = lambda _doing: None,
) -> Outcome:
    """Write the proofs into the folder as a Coq project, and check all of it if Coq is there."""
    progress("finding certificates for Coq")
    made, path = project(proofs), Path(folder)
    stale = [(path / name).with_suffix(".vo") for name in made.sources]
    for compiled in stale:  # one that is beside our source was made from it, by whoever
        if not compiled.with_suffix(".v").exists():
            require_free(compiled)
    write_folder(path, made.files)
    for compiled in stale:
        compiled.unlink(missing_ok=True)
    if (coqc := shutil.which("coqc")) is None:
        return Outcome("not-run", failure=next(iter(made.gaps), None))
    try:
        axioms, failure = _check(Path(coqc).absolute(), made, path, progress), None
    except _Refusal as refusal:
        axioms, failure = (), str(refusal)
    verdict: Literal["proved", "unknown"] = "unknown" if failure else "proved"
    rows = [replace(p, verdict=verdict, solver="coq", failure=failure, values={}) for p in proofs]
    if failure:
        return Outcome("refused", tuple(rows), failure)
    infinite = [
        limit.row(row, made.files["Report.v"])
        for limit in LIMITS
        for row in rows
        if limit.extends(row)
    ]
    return Outcome("accepted", (*rows, *infinite), axioms=axioms)


class _Refusal(Exception):
    """Coq has read the project, and does not accept it."""


def _check(
    coqc: Path, made: Project, folder: Path, progress: Callable[[str], None]
) -> tuple[str, ...]:
    """Coq reads a private copy, since an editor or another run may change the folder meanwhile."""
    with TemporaryDirectory(prefix="uiai-coq-") as private, ExitStack() as stack:
        write_folder(Path(private), made.files)
        started: dict[str, subprocess.Popen[str]] = {}
        for name in made.sources:
            # Steps.v takes longest, so it runs beside the files that do not need it.
            if name == "Proofs.v":
                progress("Coq is checking Steps.v")
                _finish(started["Steps.v"], "Steps.v", made)
            started[name] = stack.enter_context(_start(coqc, Path(private), name))
            if name != "Steps.v":
                progress(f"Coq is checking {name}")
                printed = _finish(started[name], name, made)
        axioms = _axioms(printed)
        compiled = {file.name: file.read_bytes() for file in Path(private).glob("*.vo")}
        write_folder(folder, {**made.files, **compiled})  # the reader finds what was checked
    return axioms


@contextmanager
def _start(coqc: Path, folder: Path, name: str) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        [coqc, "-q", "-noglob", "-color", "no", *OPTIONS, name],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def _finish(process: subprocess.Popen[str], name: str, made: Project) -> str:
    printed, complaint = process.communicate()
    if process.returncode == 0:
        return printed
    error = _ERROR.search(complaint)
    said = " ".join((error[2] if error else complaint).split())[:300]
    if process.returncode != 1 or not error or _NO_VERDICT.search(said):
        how = f"signal {-process.returncode}" if process.returncode < 0 else said
        raise InternalError(f"coqc reached no verdict on {name}: {how or 'it gave no reason'}")
    if name == "Steps.v" and made.gaps:
        raise _Refusal(made.gaps[0])
    raise _Refusal(f"{name}, line {error[1]}: {said}")


def _axioms(printed: str) -> tuple[str, ...]:
    """Those that the last file lists. Whatever else stands at the start of a line is refused."""
    heading, *lines = printed.splitlines() or [""]
    if heading not in ("Axioms:", "Closed under the global context"):
        raise InternalError("coqc did not list the axioms that the proofs rest on")
    axioms = sorted(line.split(" :")[0] for line in lines if line[:1].strip())
    if foreign := [axiom for axiom in axioms if axiom not in LIBRARY_AXIOMS]:
        raise _Refusal(f"Audit.v: the proofs rest on {', '.join(foreign)}")
    return tuple(axioms)

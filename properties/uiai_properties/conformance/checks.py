"""The checks: fixed vectors, families of generated requests, and files of saved requests."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache, partial
from importlib.resources import files
from os import PathLike
from random import Random
from typing import Any, Literal

from uiai.errors import InternalError, InvalidInput, at, inside, quoted, unknown
from uiai.files.reading import read_document
from uiai.inputs import as_list, as_name, as_table, given_keys
from uiai.oracle import OPERATIONS, Operation, Vector
from uiai.oracle.data import Request, written
from uiai_properties.conformance.domain import Intake
from uiai_properties.conformance.plans import plan_for, question_for
from uiai_properties.conformance.question import Plan, Question

_DRAWS = 500


@dataclass(frozen=True)
class Check:
    """Requests under one stable id: a fixed vector, or a family that is made from the seed."""

    id: str
    op: str
    count: int
    question: Callable[[int], Question]
    needs: str = ""
    """The name of the vector that shows whether a subject reads such requests."""
    fault: str | None = None
    is_family: bool = False


def vectors(operation: Operation) -> list[Check]:
    """Those in `vectors.json`, and then those that the operation declares."""
    op, declared = operation.name, (Vector(*fields) for fields in operation.vectors())
    return [check for check in _stored() if check.op == op] + [
        _fixed(f"{op}/{v.name}", {"op": op, **v.request}, "", v.fault) for v in declared
    ]


@cache
def _stored() -> list[Check]:
    entries = json.loads(packaged("vectors.json"))["vectors"]
    return [_fixed(e["id"], e["request"], e.get("needs", ""), e["fault"]) for e in entries]


def _fixed(id: str, request: dict[str, Any], needs: str, fault: str | None = None) -> Check:
    question = question_for(request)
    return Check(id, question.op, 1, lambda _: question, needs, fault or None)


def families(operation: Operation, seed: object, intake: Intake) -> Iterator[Check]:
    """Each request depends only on the seed, the intake, its family and its number."""
    plan, op = plan_for(operation), operation.name
    for name, (makers, needs) in plan.families(intake, Random(f"{seed} {op}")).items():
        draw = partial(_drawn, plan, makers, f"{seed} {op}/{name}")
        yield Check(f"{op}/{name}", op, len(makers), draw, needs, is_family=True)


def _drawn(
    plan: Plan, makers: Sequence[Callable[[Random], Request]], seed: str, index: int
) -> Question:
    rng = Random(f"{seed} {index}")
    # In a narrow domain some kinds of request are never fair, so the plainest kind comes next.
    for make in [makers[index % len(makers)]] * _DRAWS + [makers[0]] * _DRAWS:
        if (question := Question(plan, make(rng))).is_fair():
            return question
    raise InternalError(f"{seed}: a family gave no fair request")


def as_seed(seed: Any) -> int:
    if not hasattr(seed, "__index__"):
        raise InvalidInput(f"seed: expected an integer, not {quoted(seed)}")
    return int(seed)


def all_checks(seed: int = 0, intake: Intake | None = None) -> list[Check]:
    seed, intake = as_seed(seed), intake or Intake()
    return [
        check
        for operation in OPERATIONS.values()
        for check in (*vectors(operation), *families(operation, seed, intake))
    ]


def chosen(checks: Sequence[Check], only: Iterable[str], expect: Mapping[str, str]) -> list[Check]:
    """The checks whose id or operation matches a pattern, once all names are known to exist.

    One that is named in full is put to the subject whatever it needs.
    """
    ids = [check.id for check in checks]
    with at("expect"):
        for id, reason in as_table(expect, as_name, as_name).items():
            if id not in ids:
                raise InvalidInput(unknown("check", id, ids))
            if not reason.strip():
                raise InvalidInput(f"{quoted(id)} needs a reason")
    with at("only"):
        patterns = as_list([only] if isinstance(only, str) else only or ["*"], as_name)
    kept = set()
    for pattern in patterns:
        found = {c.id for c in checks if c.op == pattern or fnmatchcase(c.id, pattern)}
        if checks and not found:
            raise InvalidInput(f"only: {unknown('check', pattern, [*OPERATIONS, *ids])}")
        kept |= found
    return [replace(c, needs="") if c.id in patterns else c for c in checks if c.id in kept]


def packaged(name: Literal["vectors.json", "vectors.schema.json"]) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def vectors_text() -> str:
    """The vectors as the reference answers them now."""
    return file_text(
        {
            "id": check.id,
            "fault": check.fault,
            **({"needs": check.needs} if check.needs else {}),
            "request": written(check.question(0).request),
            "reply": operation.reply(check.question(0).request),
        }
        for operation in OPERATIONS.values()
        for check in vectors(operation)
    )


def file_text(entries: Iterable[dict[str, Any]]) -> str:
    """One vector to a line, so that a change shows as one."""
    lines = ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in entries)
    return f'{{"format": 1, "vectors": [\n{lines}\n]}}\n'


def saved_checks(path: str | PathLike[str]) -> list[Check]:
    """The requests in a file of vectors or failures. Their answers are worked out afresh."""

    def saved(entry: Any) -> Check:
        entry = as_table(entry, as_name, lambda value: value)
        table = given_keys(entry, [*entry, "id", "request"], ["id", "request"])
        with inside("request"):
            request = as_table(table["request"], as_name, lambda value: value)
            request.pop("id", None)
            check = _fixed(as_name(table["id"]), request, as_name(table.get("needs", "")))
            _ = check.question(0).exact
        return check

    document = read_document(path)
    with at(path):
        document = given_keys(document, ["format", "vectors"], ["format", "vectors"])
        if document["format"] != 1:
            raise InvalidInput(f"format: expected 1, not {quoted(document['format'])}")
        with inside("vectors"):
            return list(as_list(document["vectors"], saved))


def expected_failures(path: str | PathLike[str]) -> dict[str, str]:
    """From a TOML file with lines such as `"weigh/long" = "we work in linear space"`."""
    document = read_document(path)
    with at(path):
        return as_table(document, as_name, as_name)

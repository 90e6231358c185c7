"""The checked-in vectors, and files of saved failures, which have the same structure."""

import json
from collections.abc import Iterable
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict

from uiai.errors import InvalidInput
from uiai.files.errors import at, validated
from uiai.files.reading import Syntax, parse
from uiai.files.schema import Table
from uiai_properties.conformance.cases import Case, Check
from uiai_properties.conformance.requests.catalogue import catalogue


class _Vector(Table):
    model_config = ConfigDict(extra="ignore")
    id: str
    request: dict[str, Any]


class _File(Table):
    format: Literal[1]
    vectors: list[_Vector]


def packaged(name: Literal["vectors.json", "vectors.schema.json"]) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def vectors_text() -> str:
    """The vectors as the reference answers them now."""
    return file_text(
        {
            "id": f"{request['op']}/{name}",
            "fault": fault or None,
            "request": request,
            "reply": Case(request).expected,
        }
        for name, fault, request in catalogue()
    )


def file_text(vectors: Iterable[dict[str, Any]]) -> str:
    """One vector to a line, so that a change shows as one."""
    lines = ",\n".join(json.dumps(vector, separators=(",", ":")) for vector in vectors)
    return f'{{"format": 1, "vectors": [\n{lines}\n]}}\n'


def fixed_checks() -> list[Check]:
    return _checks(json.loads(packaged("vectors.json")))


def saved_checks(path: str | PathLike[str]) -> list[Check]:
    """The requests in a file of vectors or failures. Their answers are worked out afresh."""
    with at(path):
        checks = _checks(_read(path, "json"))
        for check in checks:
            with at(check.id):
                _ = check.case(0).exact
        return checks


def expected_failures(path: str | PathLike[str]) -> dict[str, str]:
    """From a TOML file with lines such as `"weigh/long" = "we work in linear space"`."""
    with at(path):
        return validated(dict[str, str], _read(path, "toml"))


def _read(path: str | PathLike[str], syntax: Syntax) -> Any:
    try:
        return parse(Path(path).read_text(encoding="utf-8-sig"), syntax)
    except OSError as error:
        raise InvalidInput(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InvalidInput("it is not UTF-8") from None


def _checks(document: object) -> list[Check]:
    checks = []
    for vector in validated(_File, document).vectors:
        case = Case({key: value for key, value in vector.request.items() if key != "id"})
        checks.append(Check(vector.id, case.op, 1, [case].__getitem__))
    return checks

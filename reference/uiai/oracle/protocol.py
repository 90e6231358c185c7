"""Requests in, replies out. Whatever comes in gets a reply."""

import json
from collections.abc import Mapping
from typing import Any

from uiai.errors import InternalError, InvalidInput, LimitExceeded, UiaiError, quoted
from uiai.files.reading import parse
from uiai.inputs import read_at
from uiai.oracle import costs
from uiai.oracle.data import written
from uiai.oracle.operations import OPERATIONS


def answer(request: Mapping[str, Any]) -> dict[str, Any]:
    """The reply to a request, as JSON data.

    >>> answer({"id": 1, "op": "weigh", "prior": ["1/4"], "likelihoods": [[]], "gate": []})
    {'id': 1, 'result': ['1']}
    """
    if not isinstance(request, Mapping):
        raise InvalidInput(f'a request is a dict with the key "op", not {quoted(request)}')
    reply, op = {"id": written(request.get("id"))}, request.get("op")
    if isinstance(op, str) and op not in OPERATIONS:
        return reply | {"unsupported": True}
    try:
        return reply | read_at("op", OPERATIONS.__getitem__, str(op)).reply(request)
    except InternalError:
        raise
    except UiaiError as error:
        return reply | _invalid(error)


def answer_line(line: bytes) -> str:
    """The reply to one line of input, without its line break."""
    try:
        request = _request(line)
    except UiaiError as error:
        return json.dumps({"id": _plain_id(line), **_invalid(error)})
    reply = answer(request)
    if type(request["id"]) not in (int, str):
        reply["id"] = _plain_id(line)
    return json.dumps(reply)


def _request(line: bytes) -> dict[str, Any]:
    if len(line) > costs.LINE_BYTES:
        raise LimitExceeded(f"the limit for a line is {costs.LINE_BYTES // 2**20} MiB")
    try:
        request = parse(line.decode().removeprefix("\ufeff"), "json")
    except UnicodeDecodeError as error:
        raise InvalidInput(f"byte {error.start} is not UTF-8") from None
    if not isinstance(request, dict) or "id" not in request:
        raise InvalidInput('a request is a JSON object with "id" and "op"')
    return request


def _plain_id(line: bytes) -> Any:
    """The id as any JSON reader has it, where the exact reader refused it or made it text."""
    try:
        return json.loads(json.dumps([json.loads(line)["id"]], allow_nan=False))[0]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


def _invalid(error: UiaiError) -> dict[str, Any]:
    return {"error": "invalid", "message": str(error)}

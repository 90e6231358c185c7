"""Errors that name their place in a document."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, TypeVar, cast, get_args

from pydantic import BaseModel, TypeAdapter, ValidationError

from uiai.errors import InvalidInput, LimitExceeded, quoted, unknown
from uiai.errors import at as at
from uiai.errors import place as place

Shape = TypeVar("Shape")

_TAGS = ("<one>", "<list>", "<table>", "[key]")
_EXPECTED = {
    "dict_type": "a table",
    "model_type": "a table",
    "list_type": "a list",
    "string_type": "a string",
    "int_type": "an integer",
    "bool_type": "true or false",
}


_adapter: Any = cache(TypeAdapter)


def validated(shape: type[Shape], document: object) -> Shape:
    """The document as a pydantic model, or one error with its place."""
    try:
        return cast(Shape, _adapter(shape).validate_python(document))
    except ValidationError as failure:
        # A misspelt key is also a missing one, and the misspelling says more.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    path, kind, context = error["loc"], error["type"], error.get("ctx", {})
    if kind == "extra_forbidden":
        path, cause = path[:-1], unknown("key", path[-1], _keys(shape, path[:-1]))
    elif kind == "missing":
        path, cause = path[:-1], f"the key {quoted(path[-1])} is missing"
    elif kind == "value_error":
        cause = str(context["error"])
    elif kind == "literal_error":
        cause = f"expected {context['expected']}, not {quoted(error['input'])}"
    elif kind in _EXPECTED:
        cause = f"expected {_EXPECTED[kind]}, not {quoted(error['input'])}"
    else:
        cause = error["msg"]
    past_limit = isinstance(getattr(context.get("error"), "__cause__", None), LimitExceeded)
    raise (LimitExceeded if past_limit else InvalidInput)(
        f"{place(*(key for key in path if key not in _TAGS))}: {cause}" if path else cause
    )


def _keys(model: Any, path: Sequence[str | int]) -> list[str]:
    """The keys that the table at this path may have."""
    skip = False
    for key in path:
        if not skip and key in model.model_fields:
            annotation = model.model_fields[key].annotation
            model, skip = next(_models(annotation)), key == "states"
        else:
            skip = False
    return list(model.model_fields)


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)

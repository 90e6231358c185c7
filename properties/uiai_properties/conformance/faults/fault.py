"""A known fault, with the ways in which people write it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from uiai.errors import InvalidInput, LimitExceeded
from uiai.logspace import Bounds
from uiai.oracle.data import Reply, mapped
from uiai.oracle.operation import reply_of
from uiai_properties.conformance.judging import Answer, number
from uiai_properties.conformance.question import Question
from uiai_properties.conformance.subjects.base import Subject

Model: TypeAlias = Callable[[Question], Any]


class Form(NamedTuple):
    """A faulty implementation of some operations, in doubles."""

    ops: tuple[str, ...]
    model: Model
    detail: str = ""
    rare: bool = False
    """Whether it is left untried on a single large request."""
    names: bool = True
    """Whether it can name its fault, or only serves as an example."""

    @lru_cache(maxsize=16)  # noqa: B019  (a diagnosis asks several times in a row)
    def reply(self, question: Question) -> Reply:
        """Empty where the model has nothing to say."""
        try:
            with np.errstate(all="ignore"):
                return reply_of(lambda: self.model(question))
        except (NotImplementedError, InvalidInput, LimitExceeded):
            return {}


@dataclass(frozen=True)
class Fault:
    id: str
    says: str
    forms: Sequence[Form]
    fitted: Callable[[Answer], Iterable[Form]] = lambda _: ()
    """Further forms, with a parameter that is fitted to a wrong answer."""

    def subject(self, form: int = 0) -> Subject:
        """An implementation that has this fault and no other."""
        return _Faulty(self.forms[form])


class _Faulty(Subject):
    def __init__(self, form: Form) -> None:
        self.form = form

    def ask(self, question: Question) -> Reply:
        faulty = self.form.reply(question) if question.op in self.form.ops else {}
        return faulty or reply_of(lambda: right(question))


def right(question: Question, **changes: Any) -> Any:
    """The true result in doubles, after these changes to the request."""
    question = question.changed(**changes) if changes else question
    if "result" not in question.exact:
        return question.operation.answer(*question.arguments)  # which raises
    if isinstance(result := question.exact["result"], Bounds):
        return result.middle
    return mapped(lambda value: value if isinstance(value, str) else number(value), result)

"""A known fault: the ways in which people write it, or its effect on an answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from uiai.errors import InvalidInput, LimitExceeded
from uiai.logspace import Bounds
from uiai.oracle import Question
from uiai.oracle.data import Reply, Request, mapped
from uiai.oracle.operation import reply_of
from uiai_properties.conformance.judging import Answer, number
from uiai_properties.conformance.subjects.base import Subject

Model: TypeAlias = Callable[[Question], Any]
Retry: TypeAlias = Callable[[Request], Answer | None]
Symptom: TypeAlias = Callable[[Answer, Retry], bool]


class Form(NamedTuple):
    """A faulty implementation of some operations, in doubles."""

    ops: tuple[str, ...]
    model: Model
    detail: str = ""
    rare: bool = False
    """Whether it is left untried on a single large request."""
    names: bool = True
    """Whether it can name its fault, or only serves as an example."""
    masks: bool = False
    """Whether it only counts the wrong positions."""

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
    shows: Symptom | None = None
    """Whether a wrong answer has its effect."""
    allows: Symptom | None = None
    """Whether it may be what spoils an answer in which it does not show."""
    fitted: Callable[[Answer], Iterable[Form]] = lambda _: ()
    """Further forms, with a parameter that is fitted to a wrong answer."""

    @property
    def ops(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(op for form in self.forms for op in form.ops))

    def is_shown(self, answer: Answer, retry: Retry) -> bool:
        return bool(self.shows and self.shows(answer, retry))

    def covers(self, answer: Answer, retry: Retry) -> bool:
        return self.is_shown(answer, retry) or bool(self.allows and self.allows(answer, retry))

    def subject(self, form: int = 0) -> Subject:
        """An implementation that has this fault and no other."""
        return _Faulty(self.forms[form])


class _Faulty(Subject):
    def __init__(self, form: Form) -> None:
        self.form = form

    def ask(self, request: Request) -> Reply:
        question = Question(request)
        faulty = self.form.reply(question) if question.op in self.form.ops else {}
        return faulty or reply_of(lambda: right(question))


def right(question: Question, **changes: Any) -> Any:
    """The true result in doubles, after these changes to the request."""
    question = Question(question.request | changes) if changes else question
    if "result" not in question.exact:
        return question.operation.answer(*question.arguments)  # which raises
    if isinstance(result := question.exact["result"], Bounds):
        return result.middle
    return mapped(lambda value: value if isinstance(value, str) else number(value), result)

"""The oracle protocol: `answer` for a request, `answer_line` for its text, and its operations."""

from uiai.oracle import operations as _operations  # noqa: F401  (it fills the registry)
from uiai.oracle.operation import OPERATIONS, Family, Margin, Operation, Question, Vector
from uiai.oracle.protocol import answer, answer_line
from uiai.oracle.requests import as_chances

__all__ = [
    "OPERATIONS",
    "Family",
    "Margin",
    "Operation",
    "Question",
    "Vector",
    "answer",
    "answer_line",
    "as_chances",
]

"""The oracle protocol: `answer` for a request, `answer_line` for its text, and its operations."""

from uiai.oracle.operation import Family, Operation, Vector
from uiai.oracle.operations import OPERATIONS
from uiai.oracle.protocol import answer, answer_line
from uiai.oracle.requests import as_chances

__all__ = ["OPERATIONS", "Family", "Operation", "Vector", "answer", "answer_line", "as_chances"]

"""The oracle protocol, answered exactly: `answer` for a request, `answer_line` for its text."""

from uiai.oracle.protocol import answer, answer_line

__all__ = ["answer", "answer_line"]

"""What the suite needs of a subject."""

from abc import ABC, abstractmethod

from uiai_properties.conformance.cases import Reply, Request


class Breakdown(Exception):
    """The subject gave no reply. If it is `stuck`, asking again would only waste the time."""

    def __init__(self, text: str, output: str = "", stuck: bool = False) -> None:
        super().__init__(text)
        self.output, self.stuck = output, stuck


class Subject(ABC):
    @abstractmethod
    def ask(self, request: Request) -> Reply:
        """A reply with exactly one of `result`, `error` and `unsupported`. Raises `Breakdown`."""

    def code(self, request: Request) -> str:
        """Code to paste, which puts this request to the subject."""
        return (
            "from uiai_properties.conformance import assert_answers\n"
            f"assert_answers(subject, {request!r})"
        )

    def close(self) -> None:  # noqa: B027
        """Release what `ask` took. A later `ask` takes it again."""

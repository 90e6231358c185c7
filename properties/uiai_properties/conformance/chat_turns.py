"""Where the replies stand in a chat's text. The template is rendered, and never searched."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

from uiai.errors import InvalidInput, quoted

Messages = Sequence[Mapping[str, Any]]


class Reply(NamedTuple):
    """From after the generation prompt to after the token that ends the turn, in characters."""

    message: int
    start: int
    end: int


class Rewritten(NamedTuple):
    """A stretch of the text that is not as generation would have left it."""

    start: int
    end: int
    reason: str


class Closing(NamedTuple):
    """What a template writes after the content of a last reply."""

    end_of_turn: str
    """Up to and including the token that ends the turn. Empty if there is no such token."""
    after: str
    control_ids: frozenset[int]


@dataclass(frozen=True)
class ChatTemplate:
    tokenizer: Any
    options: Mapping[str, Any]
    """For `apply_chat_template`, such as `tools`."""
    end_of_turn: str | None = None

    def apply(self, messages: Messages, **how: Any) -> Any:
        """On a batch of one, since a lone chat may not be empty."""
        try:
            return self.tokenizer.apply_chat_template([list(messages)], **self.options, **how)
        except Exception as error:  # a template is a program, and may raise anything
            raise InvalidInput(f"the chat template cannot be applied: {error}") from error

    def render(self, messages: Messages, prompt: bool = False) -> str:
        text: str = self.apply(messages, tokenize=False, add_generation_prompt=prompt)[0]
        return text

    def closing(self) -> Closing:
        known = _closings(self.tokenizer, str(self.tokenizer.chat_template))
        options = {**self.options, "tools": bool(self.options.get("tools")), "documents": None}
        key = repr((options, self.end_of_turn, self.tokenizer.eos_token))
        if key not in known:
            known[key] = self._find_closing()
        return known[key]

    def _find_closing(self) -> Closing:
        """The end-of-sequence token ends a turn if it stays; else the first control token does."""
        tail, stays = self._tail()
        added, eos = self.tokenizer.added_tokens_decoder, self.tokenizer.eos_token
        controls = [
            (not token.special, tail.index(token.content), -len(token.content), token.content)
            for token in added.values()
            if token.content.strip() and token.content in tail
        ]
        first = min(controls)[-1] if controls else ""
        last = self.end_of_turn or (eos if eos and eos in stays else first)
        if last not in tail:
            raise InvalidInput(f"a reply is followed by {quoted(tail)}, not by {quoted(last)}")
        cut = tail.index(last) + len(last)
        return Closing(tail[:cut], tail[cut:], frozenset(added))

    def _tail(self) -> tuple[str, str]:
        """What two different replies are both followed by, and how much stays in a longer chat."""
        for roles, in_parts in product((["user"], ["system", "user"]), (False, True)):
            *opening, a, b = (
                {"role": role, "content": [{"type": "text", "text": text}] if in_parts else text}
                for role, text in [*product(roles, "?"), *product(["assistant"], "ab")]
            )
            with suppress(InvalidInput):
                one, other = self.render([*opening, a]), self.render([*opening, b])
                if one != other:
                    start = len(one) - shared_length(one[::-1], other[::-1])
                    kept = shared_length(one, self.render([*opening, a, opening[-1]]))
                    return one[start:], one[start:kept]
        raise InvalidInput("the chat template does not write a plain reply to a plain question")

    def replies(self, messages: Messages, text: str) -> Sequence[Reply | Rewritten]:
        """Each reply in order. After one that is rewritten, only the last is still looked for."""
        indices = [i for i, message in enumerate(messages) if message["role"] == "assistant"]
        after = self.closing().after
        found: list[Reply] = []
        for i in indices:
            shortcut = len(found) > 1 and i != indices[-1]
            reply = self._next_reply(messages, i, text, found, after) if shortcut else None
            if isinstance(placed := reply or self._reply(messages, i, text, after), Rewritten):
                last = self._reply(messages, indices[-1], text, after)
                if isinstance(last, Reply):
                    return [*found, placed._replace(end=last.start), last]
                return [*found, placed]
            found.append(placed)
        return found

    def _reply(self, messages: Messages, i: int, text: str, after: str) -> Reply | Rewritten:
        """The definition: the text must start with the chat as it stood when the reply ended."""
        try:
            prompt, turn = self._generated(messages[: i + 1], after)
        except InvalidInput as error:
            return Rewritten(0, len(text), f"on the chat up to messages[{i}], {error}")
        if not turn.startswith(prompt):
            cause, was, now = "its generation prompt: once the reply is there", prompt, turn
        elif not text.startswith(turn):
            cause, was, now = "earlier turns: as the chat goes on", turn, text
        else:
            return Reply(i, len(prompt), len(turn))
        at = max(shared_length(was, now) - 12, 0)
        change = f"{was[at : at + 40]!r} becomes {now[at : at + 40]!r}"
        reason = f"at messages[{i}] the template rewrites {cause}, {change}"
        return Rewritten(shared_length(prompt, text), len(text), reason)

    def _next_reply(
        self, messages: Messages, i: int, text: str, found: list[Reply], after: str
    ) -> Reply | None:
        """The definition takes quadratic time. So leave out all from the first reply to the
        previous one, and accept the result if the rest is the very text that stands there."""
        first, previous = found[0], found[-1]
        with suppress(InvalidInput):
            excerpt = [*messages[: first.message], *messages[previous.message : i + 1]]
            prompt, turn = self._generated(excerpt, after)
            if (
                turn.startswith(prompt)
                and prompt.startswith(text[: first.start])
                and text.startswith(turn[first.start :], previous.start)
            ):
                skipped = previous.start - first.start
                return Reply(i, len(prompt) + skipped, len(turn) + skipped)
        return None

    def _generated(self, messages: Messages, after: str) -> tuple[str, str]:
        """The text before the last message was generated, and the text when generation stopped."""
        prompt, closed = self.render(messages[:-1], prompt=True), self.render(messages)
        return prompt, closed.removesuffix(after) if closed.endswith(after) else closed.rstrip()


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """Of the start that two texts or lists have in common."""
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_left(lengths, True, key=lambda length: one[:length] != other[:length])


@lru_cache(maxsize=8)
def _closings(_tokenizer: Any, _template: str) -> dict[str, Closing]:
    """Those found so far, by the options. To find one costs more than a short chat."""
    return {}

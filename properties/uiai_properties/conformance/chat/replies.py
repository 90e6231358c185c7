"""Where the replies stand in a chat's text. The template is rendered, and never searched."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, pairwise, product
from typing import Any, NamedTuple

from uiai.errors import InvalidInput, quoted

Messages = Sequence[Mapping[str, Any]]

_BATCH = 32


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


class _Step(NamedTuple):
    text: str
    """From the start of one reply to the end of the next."""
    reply_starts: int


@dataclass(frozen=True)
class ChatTemplate:
    tokenizer: Any
    options: Mapping[str, Any]
    """For `apply_chat_template`, such as `tools`."""
    end_of_turn: str | None = None

    def apply(self, chats: Sequence[Messages], **how: Any) -> Any:
        """Always on a batch, since a lone chat may not be empty."""
        try:
            return self.tokenizer.apply_chat_template(chats, **self.options, **how)
        except Exception as error:  # a template is a program, and may raise anything
            raise InvalidInput(f"the chat template cannot be applied: {error}") from error

    def render(self, messages: Messages, prompt: bool = False) -> str:
        text: str = self.apply([messages], tokenize=False, add_generation_prompt=prompt)[0]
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
        steps = self._steps(messages, indices[:-1], after)
        found: list[Reply] = []
        for i in indices:
            step = next(steps, None) if found else None
            if step and text.startswith(step.text, start := found[-1].start):
                found.append(Reply(i, start + step.reply_starts, start + len(step.text)))
            elif isinstance(placed := self._reply(messages, i, text, after), Reply):
                found.append(placed)
            elif isinstance(last := self._reply(messages, indices[-1], text, after), Reply):
                return [*found, placed._replace(end=last.start), last]
            else:
                return [*found, placed]
        return found

    def _steps(self, messages: Messages, indices: list[int], after: str) -> Iterator[_Step | None]:
        """A shortcut, as the definition takes quadratic time: render each pair of neighbouring
        replies straight after the first prompt. It counts only if the chat has that very text."""
        if len(indices) < 2:
            return
        options = {k: v for k, v in self.options.items() if k not in ("tools", "documents")}
        lean, lead = replace(self, options=options), messages[: indices[0]]
        pairs = pairwise(indices)
        with suppress(InvalidInput):
            opening = lean.render(lead, prompt=True)
            while chats := [[*lead, *messages[a : b + 1]] for a, b in islice(pairs, _BATCH)]:
                before = [chat[:-1] for chat in chats]
                prompts = lean.apply(before, tokenize=False, add_generation_prompt=True)
                for prompt, closed in zip(prompts, lean.apply(chats, tokenize=False), strict=True):
                    turn = _stopped(closed, after)
                    sound = prompt.startswith(opening) and turn.startswith(prompt)
                    yield _Step(turn[len(opening) :], len(prompt) - len(opening)) if sound else None

    def _reply(self, messages: Messages, i: int, text: str, after: str) -> Reply | Rewritten:
        """The definition: the text must start with the chat as it stood when the reply ended."""
        try:
            prompt = self.render(messages[:i], prompt=True)
            turn = _stopped(self.render(messages[: i + 1]) if messages[i + 1 :] else text, after)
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


def _stopped(closed: str, after: str) -> str:
    """The text when generation stopped. A call of a tool may end otherwise than a plain reply."""
    return closed.removesuffix(after) if closed.endswith(after) else closed.rstrip()


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """Of the start that two texts or lists have in common."""
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_left(lengths, True, key=lambda length: one[:length] != other[:length])


@lru_cache(maxsize=8)
def _closings(_tokenizer: Any, _template: str) -> dict[str, Closing]:
    """Those found so far, by the options. To find one costs more than a short chat."""
    return {}

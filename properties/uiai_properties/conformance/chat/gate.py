"""The gate of a real chat: which tokens the assistant wrote, under a Hugging Face chat template."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

from uiai.errors import InvalidInput, quoted
from uiai_properties.conformance.chat.replies import (
    ChatTemplate,
    Closing,
    Messages,
    Reply,
    shared_length,
)

_OTHER_NAMES = "assistant", "model", "gpt", "bot", "chatbot", "ai", "agent"
_NOT_FOR_THE_TEMPLATE = frozenset(
    {"add_generation_prompt", "continue_final_message", "tokenize", "tokenizer_kwargs", "padding"}
    | {"truncation", "max_length", "return_tensors", "return_dict", "return_assistant_tokens_mask"}
)


class UnclearGate(InvalidInput):
    """A token straddles a boundary, the template rewrites a turn, or no token ends one."""


class Unclear(NamedTuple):
    tokens: range
    reason: str


def chat_gate(
    tokenizer: Any, messages: Messages, *, end_of_turn: str | None = None, **options: Any
) -> tuple[list[int], list[int]]:
    """The chat's token ids, and 1 for each token that the assistant wrote.

    Those run from after a generation prompt up to and including the token that ends the turn.
    `options`, such as `tools`, go to the template. `end_of_turn` is the text at which generation
    stops, for a template that has no token for it.
    """
    chat = tokenized(ChatTemplate(tokenizer, options, end_of_turn), messages)
    if chat.unclear:
        raise UnclearGate(chat.unclear[0].reason)
    return chat.ids, chat.gate


@dataclass
class TokenizedChat:
    tokenizer: Any
    text: str
    ids: list[int]
    offsets: Sequence[tuple[int, int]]
    """Of each token in the text. Empty for a tokenizer that gives none."""
    template_mask: list[int]
    gate: list[int]
    unclear: list[Unclear] = field(default_factory=list)

    def boundary(self, place: int) -> range:
        """The tokens that straddle this place in the text. If none do, an empty range there."""
        if place >= len(self.text):
            return range(len(self.ids), len(self.ids))
        first = bisect_right(self.offsets, place, key=itemgetter(1))
        rest = bisect_left(self.offsets, place, key=itemgetter(0))
        if first < rest:
            return range(first, rest)
        if 0 < first < len(self.offsets) and self.offsets[first - 1][1] == self.offsets[first][0]:
            return range(first, first)
        # The offsets leave a gap, as when they are trimmed of spaces. So ask the tokenizer itself.
        before = self.tokenizer(self.text[:place], add_special_tokens=False, verbose=False)
        shared = shared_length(before["input_ids"], self.ids)
        return range(shared, len(before["input_ids"]))

    def mark(self, reply: Reply, closing: Closing) -> None:
        start, end = self.boundary(reply.start), self.boundary(reply.end)
        if (
            len(end) == 1 and self.ids[end[0]] in closing.control_ids
        ):  # it absorbs the spaces after it
            end = range(end.stop, end.stop)
        self.gate[start.start : end.stop] = [1] * (end.stop - start.start)
        for tokens, side in ((start, "start"), (end, "end")):
            if tokens:
                piece = self.tokenizer.decode(self.ids[tokens.start : tokens.stop])
                reason = f"token {tokens[0]}, {quoted(piece)}, straddles the {side} of the reply"
                self.unclear.append(Unclear(tokens, f"{reason} in messages[{reply.message}]"))
        if not closing.end_of_turn:
            past = max(self.boundary(reply.end + len(closing.after)).stop, end.stop + 1)
            reason = f"no token ends the turn of messages[{reply.message}]"
            if closing.after:
                reason += f"; name the part of {quoted(closing.after)} that is the end of the turn"
            self.unclear.append(Unclear(range(end.start, min(past, len(self.ids))), reason))


def tokenized(template: ChatTemplate, messages: Messages, masked: bool = False) -> TokenizedChat:
    """The chat with its gate, and if `masked` with the mask that the template itself gives."""
    _check(template, messages)
    text = template.render(messages)
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InvalidInput(f"{text[error.start]!r} is half of a character") from None
    encoding = template.apply(
        [messages],
        return_dict=True,
        return_assistant_tokens_mask=masked,
        tokenizer_kwargs={"verbose": False},
    )
    ids, offsets = encoding["input_ids"][0], encoding.encodings and encoding.encodings[0].offsets
    mask = encoding["assistant_masks"][0] if masked else []
    chat = TokenizedChat(template.tokenizer, text, ids, offsets or (), mask, [0] * len(ids))
    closing, settled = template.closing(), 0
    for reply in template.replies(messages, text):
        if isinstance(reply, Reply):
            chat.mark(reply, closing)
            settled = reply.end
        else:
            start, end = chat.boundary(max(reply.start, settled)), chat.boundary(reply.end)
            chat.unclear.append(Unclear(range(start.start, end.stop), reply.reason))
    return chat


def _check(template: ChatTemplate, messages: Messages) -> None:
    if not hasattr(template.tokenizer, "apply_chat_template"):
        raise InvalidInput(
            f"expected a tokenizer from `transformers`, not {quoted(template.tokenizer)}"
        )
    if not (template.tokenizer.chat_template or template.options.get("chat_template")):
        raise InvalidInput("the tokenizer has no chat template")
    if taken := _NOT_FOR_THE_TEMPLATE.intersection(template.options):
        raise InvalidInput(f"{min(taken)} does not apply: a gate is of one whole chat, as lists")
    if not isinstance(messages, list | tuple) or not messages:
        raise InvalidInput(f"a chat is a list of one or more messages, not {quoted(messages)}")
    for i, message in enumerate(messages):
        if not isinstance(message, Mapping) or not isinstance(message.get("role"), str):
            raise InvalidInput(
                f'messages[{i}]: expected a dict with a "role", not {quoted(message)}'
            )
        if _is_misnamed(message["role"]):
            raise InvalidInput(
                f'messages[{i}]: write the role {quoted(message["role"])} as "assistant"'
            )


@lru_cache
def _is_misnamed(role: str) -> bool:
    """Such a reply would silently count as the world's."""
    near = get_close_matches(role.strip().casefold()[:100], _OTHER_NAMES, cutoff=0.8)
    return role != "assistant" and bool(near)

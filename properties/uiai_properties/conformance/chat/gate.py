"""The gate of a real chat: which tokens the assistant wrote, under a Hugging Face chat template."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from uiai.errors import InvalidInput, at, quoted
from uiai_properties.conformance.chat.replies import (
    PARTS,
    REASONING,
    Reply,
    lost_parts,
    replies,
    tool_results,
)
from uiai_properties.conformance.chat.templates import SANITIZE, ChatTemplate, Messages
from uiai_properties.conformance.chat.tokens import SavedIds, TokenizedText

_TOOLS = "tool", "function", "ipython", "observation", "environment"
_WORLD = "system", "developer", "user", *_TOOLS
_OWN_TYPES = "text", "output_text", "thinking", "reasoning", "refusal", "tool_use", "tool_call"
_NOT_FOR_THE_TEMPLATE = frozenset(
    {"add_generation_prompt", "continue_final_message", "tokenize", "tokenizer_kwargs", "padding"}
    | {"truncation", "max_length", "return_tensors", "return_dict", "return_assistant_tokens_mask"}
)
_LINE_BREAKS = re.compile(r"[\r\n]*")


class UnclearGate(InvalidInput):
    """A token straddles a boundary, or the template rewrites, drops or never ends a turn."""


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
    chat = Chat(ChatTemplate(tokenizer, options, end_of_turn), messages)
    gate = ChatGate(chat, chat.tokens(chat.ids()))
    if gate.unclear:
        raise UnclearGate(gate.unclear[0].reason)
    return gate.ids, gate.marks


class Chat:
    """Messages as a template writes them, and if `masked` the mask that the template gives."""

    def __init__(self, template: ChatTemplate, messages: Messages, masked: bool = False) -> None:
        _check(template, messages)
        self.template, self.messages = template, messages
        self.text = template.render(messages)
        try:
            self.text.encode()
        except UnicodeEncodeError as error:
            raise InvalidInput(f"{self.text[error.start]!r} is half of a character") from None
        if masked and not template.tokenizer.is_fast:
            raise InvalidInput(
                "the line has no mask, and transformers cannot give the template's with a slow "
                "tokenizer, which has no offsets; save the masks in the file, or use a fast one"
            )
        if masked:
            quiet = {"tokenizer_kwargs": {"verbose": False}}
            encoding = template.apply([messages], return_assistant_tokens_mask=True, **quiet)
        else:
            encoding = template.tokenizer([self.text], add_special_tokens=False, verbose=False)
        self.plain = TokenizedText(template.tokenizer, self.text, encoding)
        self.template_mask: list[int] = encoding["assistant_masks"][0] if masked else []
        self.closing = template.closing()
        self.replies = replies(template, messages, self.text)
        self.lost = lost_parts(template, messages)

    def ids(self) -> list[int]:
        """Those that `apply_chat_template` gives."""
        template = self.template
        asked = template.options.get(SANITIZE)
        if getattr(template.tokenizer, SANITIZE, False) if asked is None else asked:
            return list(template.apply([self.messages], **{SANITIZE: True})["input_ids"][0])
        return self.plain.ids

    def tokens(self, ids: list[int]) -> SavedIds:
        return SavedIds(self.plain, ids, 0, len(ids))


class ChatGate:
    """Who wrote each of these tokens of a chat."""

    def __init__(self, chat: Chat, tokens: SavedIds) -> None:
        self.chat, self.ids, self._boundary = chat, tokens.ids, tokens.boundary
        self.marks = [0] * len(self.ids)
        self.turns: dict[Reply, range] = {}
        self.line_breaks = set[int]()
        """The tokens that hold only line breaks, straight after a reply."""
        self.unclear = [Unclear(tokens.strays, tokens.why_stray())] if tokens.strays else []
        for reply in chat.replies:
            self._add(reply)
        for part in chat.lost:
            reason = f"the template leaves out some or all of {part}, so it is lost"
            self.unclear.append(Unclear(range(0), reason))

    def _add(self, reply: Reply) -> None:
        chat, end = self.chat, reply.end
        if reply.rewritten:
            turn = range(self._boundary(reply.start).start, self._boundary(end).stop)
            self.unclear.append(Unclear(turn, reply.rewritten))
        else:
            end = self._end_of_turn(reply)
            turn = self._mark(1, reply.start, end, f"the reply in messages[{reply.message}]")
            if chat.messages[reply.message].get("tool_responses"):
                results = tool_results(chat.template, chat.messages, chat.text, reply)
                self._mark(0, *results, f"the tool_responses in messages[{reply.message}]")
        self.turns[reply] = turn
        if (breaks := _LINE_BREAKS.match(chat.text, end)) and breaks[0]:
            self.line_breaks.update(range(turn.stop, self._boundary(breaks.end()).start))

    def _end_of_turn(self, reply: Reply) -> int:
        """The place after the token that ends the turn. Where none does, the end is unclear."""
        closing, text = self.chat.closing, self.chat.text
        if closing.opens_next and text.startswith(closing.end_of_turn, reply.end):
            return reply.end + len(closing.end_of_turn)
        if not closing.end_of_turn or (closing.opens_next and reply.end < len(text)):
            end = self._boundary(reply.end)
            past = max(self._boundary(reply.end + len(closing.after)).stop, end.stop + 1)
            following = closing.after or text[reply.end : reply.end + 20]
            reason = f"no token ends the turn of messages[{reply.message}]"
            if following:
                reason += f"; name the part of {quoted(following)} that is the end of the turn"
            self.unclear.append(Unclear(range(end.start, past), reason))
        return reply.end

    def _mark(self, mark: int, start_place: int, end_place: int, what: str) -> range:
        start, end = self._boundary(start_place), self._boundary(end_place)
        if len(end) == 1 and self.ids[end[0]] in self.chat.closing.controls:
            end = range(end.stop, end.stop)  # a control token may absorb the spaces after it
        marked = range(start.start, end.stop)
        self.marks[marked.start : marked.stop] = [mark] * len(marked)
        for tokens, side in ((start, "start"), (end, "end")):
            if tokens:
                piece = quoted(self.chat.plain.decode(self.ids[tokens.start : tokens.stop]))
                reason = f"token {tokens[0]}, {piece}, straddles the {side} of {what}"
                self.unclear.append(Unclear(tokens, reason))
        return marked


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
        if message["role"] == "assistant":
            with at(f"messages[{i}]"):
                _check_reply(message)
        if message["role"] not in ("assistant", *_WORLD):
            raise InvalidInput(
                f"messages[{i}]: the role {quoted(message['role'])} is unknown; write the model's "
                f'role as "assistant", and any other as one of {", ".join(_WORLD)}'
            )


def _check_reply(message: Mapping[str, Any]) -> None:
    if all(message.get(key) is None for key in (*PARTS, *REASONING, "tool_responses")):
        raise InvalidInput(f'the reply has no "content": {quoted(message)}')
    content = message.get("content")
    for part in content if isinstance(content, list | tuple) else [content]:
        if isinstance(part, Mapping) and part.get("type") not in _OWN_TYPES:
            raise InvalidInput(
                f"cannot tell who wrote {quoted(part)}; give a tool's result a message of its own, "
                f"and each part of a reply one of the types {', '.join(_OWN_TYPES)}"
            )

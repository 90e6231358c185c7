"""A Hugging Face chat template, and what it writes to end a reply."""

import logging
import os
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from uiai.errors import InvalidInput, quoted

Messages = Sequence[Mapping[str, Any]]

SANITIZE = "sanitize_control_tokens"
"""The option of transformers that spells out the control tokens in a message as plain text."""


class Closing(NamedTuple):
    """What a template writes after the content of a reply."""

    end_of_turn: str
    """Up to and including the token that ends the turn. Empty if there is no such token."""
    after: str
    """What follows that token in a last reply."""
    opens_next: bool
    """Whether that token is written only with the next message, as in GLM."""
    controls: Mapping[int, str]


@dataclass(frozen=True)
class ChatTemplate:
    tokenizer: Any
    options: Mapping[str, Any]
    """For `apply_chat_template`, such as `tools`."""
    end_of_turn: str | None = None

    def apply(self, chats: Sequence[Messages], **how: Any) -> Any:
        """Always on a batch, since a lone chat may not be empty."""
        options = {key: value for key, value in self.options.items() if key != SANITIZE}
        try:
            return self.tokenizer.apply_chat_template(chats, **options, **how)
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
        tail, onward = self._tails()
        added, eos = self.tokenizer.added_tokens_decoder, self.tokenizer.eos_token
        controls = {number: token.content for number, token in added.items()}
        in_tail = [
            (not token.special, tail.index(token.content), -len(token.content), token.content)
            for token in added.values()
            if token.content.strip() and token.content in tail
        ]
        if self.end_of_turn:
            last = self.end_of_turn
        elif eos and eos in tail[: shared_length(tail, onward)]:
            last = eos
        else:
            last = min(in_tail)[-1] if in_tail else ""
        if last in tail:
            cut = tail.index(last) + len(last)
            return Closing(tail[:cut], tail[cut:], False, controls)
        if onward.startswith(tail + last):
            return Closing(last, "", True, controls)
        raise InvalidInput(f"a reply is followed by {quoted(onward)}, not by {quoted(last)}")

    def _tails(self) -> tuple[str, str]:
        """What follows any reply where the chat ends, and what follows it where a user goes on."""
        for roles, in_parts in product((["user"], ["system", "user"]), (False, True)):
            *opening, a, b = (
                {"role": role, "content": [{"type": "text", "text": text}] if in_parts else text}
                for role, text in [*product(roles, "?"), *product(["assistant"], "ab")]
            )
            with suppress(InvalidInput):
                endings = [self.render([*opening, reply]) for reply in (a, b)]
                if endings[0] != endings[1]:
                    longer = (self.render([*opening, reply, opening[-1]]) for reply in (a, b))
                    return _shared_end(*endings), _shared_end(*longer)
        raise InvalidInput("the chat template does not write a plain reply to a plain question")


@lru_cache(maxsize=8)
def _closings(_tokenizer: Any, _template: str) -> dict[str, Closing]:
    """Those found so far, by the options. To find one costs more than a short chat."""
    return {}


def shared_length(one: Sequence[object], other: Sequence[object]) -> int:
    """The length of the start that two texts or lists have in common."""
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_left(lengths, True, key=lambda length: one[:length] != other[:length])


def _shared_end(one: str, other: str) -> str:
    return one[len(one) - shared_length(one[::-1], other[::-1]) :]


def load_template(name: str, jinja: Path | None, end_of_turn: str | None) -> ChatTemplate:
    """The template of a model or a folder, or else the one in the file `jinja`."""
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")  # that PyTorch is missing
    try:
        text = jinja and jinja.read_text("utf-8-sig")
    except (OSError, ValueError) as error:
        raise InvalidInput(f"{jinja}: cannot read it: {error}") from None
    try:
        from transformers import AutoTokenizer
    except ImportError:
        raise InvalidInput("this needs transformers: install uiai with its `chat` extra") from None
    # Or it would warn of what the command is about to explain.
    logging.getLogger("transformers").setLevel(logging.ERROR)
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # each kind of tokenizer has errors of its own
        cause = str(error).strip().partition("\n")[0]
        if "trust_remote_code" in str(error):
            cause = "it needs code from its repository, which uiai never runs"
        if name.startswith((".", "/")) and not Path(name).is_dir():
            cause = "there is no such folder"
        raise InvalidInput(f"cannot load the tokenizer {name}: {cause}") from None
    if jinja:
        tokenizer.chat_template = text
    if not tokenizer.chat_template:
        raise InvalidInput(f"{name} has no chat template; give one with --template")
    return ChatTemplate(tokenizer, {}, end_of_turn)

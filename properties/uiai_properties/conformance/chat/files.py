"""Chats as people save them, one to a line of JSON, and their masks judged against the gate."""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from uiai.errors import InvalidInput, at, quoted
from uiai_properties.conformance.chat.gate import TokenizedChat, tokenized
from uiai_properties.conformance.chat.replies import ChatTemplate, shared_length

Line = Mapping[str, Any]

IGNORED = -100
"""The label of a token that is not marked."""
TEMPLATE = "the template's mask"

_SHAREGPT = {"human": "user", "gpt": "assistant"}
_OTHER_MASKS = ("attention_mask", "special_tokens_mask")


def lines(file: Path) -> Iterator[tuple[int, Line]]:
    """Each line that is not blank, with its number."""
    try:
        raw = file.open("rb")
    except OSError as error:
        raise InvalidInput(f"cannot read it: {error.strerror}") from None
    with io.TextIOWrapper(raw, "utf-8", "surrogateescape") as texts:
        for number, text in enumerate(texts, 1):
            if text := text.lstrip("\ufeff").strip():  # files that were joined each had a mark
                with at(f"line {number}"):
                    line = _parsed(text)
                yield number, line


def _parsed(text: str) -> Line:
    try:
        line = json.loads(text.encode().decode())
    except UnicodeEncodeError:
        raise InvalidInput("it is not UTF-8; save the file in that encoding") from None
    except (ValueError, RecursionError) as error:
        cause = str(error).replace("line 1 ", "").partition(" (")[0]
        raise InvalidInput(f"it is not JSON ({cause}); write one whole chat on each line") from None
    if not isinstance(line, dict | list):
        raise InvalidInput(f'expected a chat, such as {{"messages": [...]}}, not {quoted(line)}')
    line = line if isinstance(line, dict) else {"messages": line}
    return {key: value for key, value in line.items() if value is not None}


class Mistake(NamedTuple):
    """The tokens that one mask marks wrongly. Positions count any padding."""

    mask: str
    marks: list[int]
    positions: list[int]
    remark: str


@dataclass
class JudgedChat:
    chat: TokenizedChat
    ids: list[int]
    gate: list[int]
    """These two are padded and cut as the line's own `input_ids` are."""
    masks: list[str]
    mistakes: list[Mistake]


def judge_line(template: ChatTemplate, line: Line) -> JudgedChat:
    """Judge each mask of the line, or else the template's. An unclear token is never wrong."""
    names = [key for key in line if _is_mask(key)]
    chat = tokenized(_with_options(template, line), _messages(line), masked=not names)
    ids, before, kept = _aligned(line, chat)
    gate = [0] * before + chat.gate[:kept] + [0] * (len(ids) - before - kept)
    masks = {name: _marks(line, name, ids) for name in names} or {
        TEMPLATE: (gate[:before] + chat.template_mask[:kept] + gate[before + kept :], "")
    }
    mistakes = []
    for name, (marks, remark) in masks.items():
        if marks != gate:
            unclear = {before + t for each in chat.unclear for t in each.tokens if t < kept}
            pairs = enumerate(zip(marks, gate, strict=True))
            if wrong := [t for t, (mark, own) in pairs if mark != own and t not in unclear]:
                mistakes.append(Mistake(name, marks, wrong, remark))
    return JudgedChat(chat, ids, gate, list(masks), mistakes)


def corrected(line: Line, judged: JudgedChat) -> Line:
    """The line with its ids, and with the gate in place of each mask; null if that is unclear."""
    names = ["assistant_masks" if name == TEMPLATE else name for name in judged.masks]
    labels = [token if own else IGNORED for token, own in zip(judged.ids, judged.gate, strict=True)]
    right = {name: labels if name == "labels" else judged.gate for name in names}
    return {
        **line,
        "input_ids": judged.ids,
        **(dict.fromkeys(right) if judged.chat.unclear else right),
    }


def _is_mask(key: str) -> bool:
    named = key in ("labels", "gate") or key.endswith(("mask", "masks"))
    return named and key not in _OTHER_MASKS


def _messages(line: Line) -> Any:
    if isinstance(line.get("prompt"), list) and isinstance(line.get("completion"), list):
        line = {"messages": line["prompt"] + line["completion"], **line}
    key = next((key for key in ("messages", "conversations", "conversation") if key in line), None)
    if key is None:
        raise InvalidInput(f'the key "messages" is missing; the line has {quoted(list(line))}')
    messages = _unpacked(line, key)
    return list(map(_with_role, messages)) if isinstance(messages, list) else messages


def _with_role(message: Any) -> Any:
    if isinstance(message, dict) and "role" not in message and {"from", "value"} <= message.keys():
        speaker = str(message["from"])
        return {**message, "role": _SHAREGPT.get(speaker, speaker), "content": message["value"]}
    return message


def _with_options(template: ChatTemplate, line: Line) -> ChatTemplate:
    options = _unpacked(line, "chat_template_kwargs") or {}
    if not isinstance(options, dict) or "chat_template" in options:  # data must not bring code
        raise InvalidInput(f"chat_template_kwargs: expected only variables, not {quoted(options)}")
    inputs = {key: _unpacked(line, key) for key in ("tools", "documents") if line.get(key)}
    return replace(template, options={**template.options, **options, **inputs})


def _unpacked(line: Line, key: str) -> Any:
    """Tables store a nested value as a string of JSON."""
    try:
        return json.loads(line[key]) if isinstance(line.get(key), str) else line.get(key)
    except (ValueError, RecursionError):
        raise InvalidInput(f"{key}: expected JSON, not the text {quoted(line[key])}") from None


def _aligned(line: Line, chat: TokenizedChat) -> tuple[list[int], int, int]:
    """The line's ids, how many are padding before the chat, and how many are of the chat."""
    ids = _numbers(line, "input_ids") if "input_ids" in line else chat.ids
    if ids == chat.ids:
        return ids, 0, len(ids)
    pad = chat.tokenizer.pad_token_id
    if "attention_mask" in line:
        padding = [not seen for seen in _numbers(line, "attention_mask", len(ids))]
        before = _leading(padding, True)
        end = len(ids) - _leading(padding[::-1], True)
    else:  # the padding token may also be the chat's first or last
        padding = [token == pad for token in ids]
        before, end = max(_leading(ids, pad) - _leading(chat.ids, pad), 0), len(ids)
    kept = shared_length(ids[before:end], chat.ids)
    if not kept or not all(padding[before + kept :]):
        has, gives = (
            chat.tokenizer.convert_ids_to_tokens(row[:4])
            for row in (ids[before + kept :], chat.ids[kept:])
        )
        raise InvalidInput(
            f"input_ids are not this chat under this template and tokenizer: from token "
            f"{before + kept} they have {has}, where the template gives {gives or 'no more'}"
        )
    return ids, before, kept


def _leading(values: list[Any], value: object) -> int:
    return len(list(takewhile(lambda each: each == value, values)))


def _marks(line: Line, name: str, ids: list[int]) -> tuple[list[int], str]:
    """1 for each marked token, and a remark if the labels are shifted."""
    values = _numbers(line, name, len(ids))
    if name != "labels":
        if others := set(values) - {0, 1}:
            raise InvalidInput(f"{name}: expected only 0 and 1, not {quoted(min(others))}")
        return values, ""
    marks = [int(label != IGNORED) for label in values]
    strays = [t for t, label in enumerate(values) if label != IGNORED and label != ids[t]]
    if not strays:
        return marks, ""
    if all(label in (IGNORED, token) for label, token in zip(values, ids[1:], strict=False)):
        return (
            marks,
            "each label is the next token, but the models of transformers shift labels themselves",
        )
    t = strays[0]
    raise InvalidInput(f"labels[{t}] is {values[t]}, but must be {IGNORED} or its token, {ids[t]}")


def _numbers(line: Line, name: str, length: int | None = None) -> list[int]:
    values = _unpacked(line, name)
    if isinstance(values, list) and len(values) == 1 and isinstance(values[0], list):
        values = values[0]  # a batch of one
    kinds = set(map(type, values)) if isinstance(values, list) else {str}
    if not kinds <= {int, bool, float} or (float in kinds and any(x % 1 for x in values)):
        raise InvalidInput(f"{name}: expected a list of whole numbers, not {quoted(values)}")
    if length is not None and len(values) != length:
        raise InvalidInput(
            f"{name} has {len(values):,} entries for {length:,} tokens; "
            "a line that is padded or cut must have its input_ids"
        )
    if name == "input_ids" and not all(0 <= token < 2**32 for token in values):
        raise InvalidInput(f"input_ids: expected the ids of tokens, not {quoted(values)}")
    return list(map(int, values))

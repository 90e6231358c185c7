"""Chats as people save them: as lines of JSON, or as one array."""

import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from uiai.errors import InvalidInput, quoted
from uiai_properties.conformance.chat.gate import Chat
from uiai_properties.conformance.chat.replies import PARTS
from uiai_properties.conformance.chat.templates import ChatTemplate

ChatLine = Mapping[str, Any]

_SHAREGPT = {
    "human": "user",
    **dict.fromkeys(["gpt", "chatgpt", "bard", "bing", "function_call"], "assistant"),
    **dict.fromkeys(["observation", "function_response"], "tool"),
}
_CHATS = "messages", "conversations", "conversation"
_COMPARED = "chosen", "rejected"
_ANSWERS = "response", "output", "answer"  # beside a finished chat, these are only notes on it


def chat_texts(file: Path) -> Iterator[tuple[int, str]]:
    """The JSON of each chat, with the number of its line, or of its place in the array."""
    try:
        raw = file.open("rb")
    except OSError as error:
        raise InvalidInput(f"cannot read it: {error.strerror}") from None
    with io.TextIOWrapper(raw, "utf-8", "surrogateescape") as stream:
        # Files that were joined each had a byte order mark.
        stripped = ((n, text.lstrip("\ufeff").strip()) for n, text in enumerate(stream, 1))
        lines = ((number, text) for number, text in stripped if text)
        read = [next(lines, (0, "[]"))]
        if read[0][1].startswith("["):
            read = _entries([*read, *lines])
        yield from chain(read, lines)


def _entries(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """The entries, if the lines make one array of chats. Each line may also be a list itself."""
    try:
        entries = json.loads("\n".join(text for _, text in lines))
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and lines[0][1] == "[":
            number = lines[error.lineno - 1][0]
            raise InvalidInput(f"line {number}: the array is not JSON ({error.msg})") from None
        return lines
    keys = {key for entry in entries if isinstance(entry, dict) for key in entry}
    if keys & {"role", "from"} and not keys & {*_CHATS, "prompt"}:
        entries = [entries]  # they are the messages of one chat
    return [(n, json.dumps(entry, ensure_ascii=False)) for n, entry in enumerate(entries, 1)]


def parsed(text: str) -> ChatLine:
    try:
        line = json.loads(text.encode().decode())
    except UnicodeEncodeError:
        raise InvalidInput("it is not UTF-8; save the file in that encoding") from None
    except (ValueError, RecursionError) as error:
        cause = str(error).replace("line 1 ", "").partition(" (")[0]
        raise InvalidInput(
            f"it is not JSON ({cause}); write one whole chat on each line, or all in one array"
        ) from None
    if not isinstance(line, dict | list):
        raise InvalidInput(f'expected a chat, such as {{"messages": [...]}}, not {quoted(line)}')
    return line if isinstance(line, dict) else {"messages": line}


def chat_of(template: ChatTemplate, line: ChatLine, masked: bool) -> Chat:
    options = _unpacked(line, "chat_template_kwargs") or {}
    if not isinstance(options, dict) or "chat_template" in options:  # data must not bring code
        raise InvalidInput(f"chat_template_kwargs: expected only variables, not {quoted(options)}")
    inputs = {key: _unpacked(line, key) for key in ("tools", "documents") if line.get(key)}
    chat = Chat(replace(template, options={**options, **inputs}), _messages(line), masked)
    judged = set(map(str, _replies_in(chat.messages)))
    is_open = chat.messages[-1]["role"] != "assistant"
    for key, value in line.items():
        replies = [value] if key in _COMPARED and isinstance(value, str) else _replies_in(value)
        if (is_open and key in _ANSWERS and value) or not judged.issuperset(map(str, replies)):
            raise InvalidInput(
                f"the reply in {quoted(key)} is not in the chat; move it there, or drop that key"
            )
    return chat


def _replies_in(value: Any) -> Iterator[Any]:
    """The content of each message of the assistant that stands anywhere in this JSON."""
    left = [value]
    while left:
        if isinstance(each := left.pop(), list):
            left += [] if each and isinstance(each[0], int) else each  # ids are many
        elif isinstance(each, dict):
            role = str(each.get("role") or each.get("from"))
            if _SHAREGPT.get(role, role) == "assistant":
                yield each.get("value", each.get("content"))
            else:
                left += each.values()


def _messages(line: ChatLine) -> Any:
    keys = [key for key in _CHATS if line.get(key) is not None]
    if not keys and not isinstance(line.get("prompt"), list):
        raise InvalidInput(f'the key "messages" is missing; the line has {quoted(list(line))}')
    saved = _unpacked(line, keys[0]) if keys else line["prompt"]
    if not isinstance(saved, list) or not saved:
        return saved
    messages = list(map(_with_role, saved))
    if messages != saved and line.get("system") and "system" not in _values(messages, "role"):
        messages.insert(0, {"role": "system", "content": line["system"]})  # as in ShareGPT files
    completion = line.get("completion") or []
    if not isinstance(completion, list):
        is_message = isinstance(completion, dict)
        completion = [completion if is_message else {"role": "assistant", "content": completion}]
    completion = list(map(_with_role, completion))
    last = messages[len(messages) - len(completion) :]
    is_there = all(_values(last, key) == _values(completion, key) for key in ("role", *PARTS))
    return messages if is_there else messages + completion


def _values(messages: list[Any], key: str) -> list[Any]:
    return [(each.get(key) or None) if isinstance(each, dict) else None for each in messages]


def _with_role(message: Any) -> Any:
    if isinstance(message, dict) and message.get("from") and message.get("role") is None:
        speaker = str(message["from"])
        if "value" not in message:
            raise InvalidInput(f'a turn with "from" needs a "value": {quoted(message)}')
        return {**message, "role": _SHAREGPT.get(speaker, speaker), "content": message["value"]}
    return message


def _unpacked(line: ChatLine, key: str) -> Any:
    """Tables store a nested value as a string of JSON."""
    try:
        return json.loads(line[key]) if isinstance(line.get(key), str) else line.get(key)
    except (ValueError, RecursionError):
        raise InvalidInput(f"{key}: expected JSON, not the text {quoted(line[key])}") from None


def whole_numbers(line: ChatLine, key: str, length: int | None = None) -> list[int]:
    values = _unpacked(line, key)
    if isinstance(values, list) and len(values) == 1 and isinstance(values[0], list):
        values = values[0]  # a batch of one
    kinds = set(map(type, values)) if isinstance(values, list) else {str}
    if not kinds <= {int, bool, float} or (float in kinds and any(x % 1 for x in values)):
        raise InvalidInput(f"{key}: expected a list of whole numbers, not {quoted(values)}")
    if length is not None and len(values) != length:
        raise InvalidInput(
            f"{key} has {len(values):,} entries for {length:,} tokens; "
            "a line that is padded or cut must have its input_ids"
        )
    return list(map(int, values))

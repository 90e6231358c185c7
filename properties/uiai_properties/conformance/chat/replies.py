"""Where the replies stand in a chat's text, found by rendering the template again."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any, NamedTuple

from uiai.errors import InvalidInput
from uiai_properties.conformance.chat.templates import ChatTemplate, Messages, shared_length

_BATCH = 32
PARTS = "content", "refusal", "function_call", "function_calls", "tool_call", "tool_calls"
REASONING = "reasoning", "reasoning_content", "thinking", "tool_plan"
_ARGUMENTS = "arguments", "input"
_WRITTEN = "text", "thinking", "refusal", "name", "function", *_ARGUMENTS  # not ids or types
_FIRST_WORD = re.compile(r"(?<![\w<\[/|\\])\w+")  # outside markup, such as <think>
_TAG = "uiaitag{}x"  # it is put into a message to see where the template writes that message
_TAGS = re.compile(_TAG.format("([0-9]+)"))


class Reply(NamedTuple):
    """From after the generation prompt to after the token that ends the turn, in characters."""

    message: int
    start: int
    end: int
    rewritten: str = ""
    """How the text is not as generation left it. The reply then lies somewhere in this stretch."""


def replies(template: ChatTemplate, messages: Messages, text: str) -> list[Reply]:
    """Each reply in order. Those between two that are rewritten count as rewritten too."""
    indices = [i for i, message in enumerate(messages) if message["role"] == "assistant"]
    early: list[Reply] = []
    exchanges = _exchanges(template, messages, indices[:-1])
    for i in indices:
        added, prompt_length = next(exchanges, ("", 0)) if early else ("", 0)
        if added and text.startswith(added, start := early[-1].start):
            early.append(Reply(i, start + prompt_length, start + len(added)))
        elif (first := _reply(template, messages, i, text)).rewritten:
            break
        else:
            early.append(first)
    else:
        return early
    left, late = indices[len(early) + 1 :], []
    while left and not (last := _reply(template, messages, left[-1], text)).rewritten:
        late.append(last)
        left.pop()
    rewritten = [first, *(first._replace(message=i) for i in left)]
    return [*early, *_narrowed(template, messages, text, rewritten), *reversed(late)]


def _reply(template: ChatTemplate, messages: Messages, i: int, text: str) -> Reply:
    """The definition: the text must start with the chat as it stood when the reply ended."""
    after = template.closing().after
    try:
        prompt = template.render(messages[:i], prompt=True)
        turn = _stopped(template.render(messages[: i + 1]) if messages[i + 1 :] else text, after)
    except InvalidInput as error:
        return Reply(i, 0, len(text), f"on the chat up to messages[{i}], {error}")
    if not turn.startswith(prompt):
        cause, was, now = "its generation prompt: once the reply is there", prompt, turn
    elif not text.startswith(turn):
        cause, was, now = "earlier turns: as the chat goes on", turn, text
    else:
        return Reply(i, len(prompt), len(turn))
    at = max(shared_length(was, now) - 12, 0)
    change = f"{was[at : at + 40]!r} becomes {now[at : at + 40]!r}"
    reason = f"at messages[{i}] the template rewrites {cause}, {change}"
    return Reply(i, shared_length(prompt, text), len(text), reason)


def _stopped(closed: str, after: str) -> str:
    """The text when generation stopped. A call of a tool may end otherwise than a plain reply."""
    return closed.removesuffix(after) if closed.endswith(after) else closed.rstrip()


def _exchanges(
    template: ChatTemplate, messages: Messages, indices: list[int]
) -> Iterator[tuple[str, int]]:
    """The text from the start of each reply to the end of the next, and where that next starts.

    This is a shortcut, as the definition takes quadratic time. It renders the two replies straight
    after the first prompt, so it counts only where the whole chat has that very text.
    """
    if len(indices) < 2:
        return
    options = {k: v for k, v in template.options.items() if k not in ("tools", "documents")}
    lean, lead = replace(template, options=options), messages[: indices[0]]
    pairs, after = pairwise(indices), template.closing().after
    with suppress(InvalidInput):
        opening = lean.render(lead, prompt=True)
        while chats := [[*lead, *messages[a : b + 1]] for a, b in islice(pairs, _BATCH)]:
            before = [chat[:-1] for chat in chats]
            prompts = lean.apply(before, tokenize=False, add_generation_prompt=True)
            for prompt, closed in zip(prompts, lean.apply(chats, tokenize=False), strict=True):
                turn = _stopped(closed, after)
                if prompt.startswith(opening) and turn.startswith(prompt):
                    yield turn[len(opening) :], len(prompt) - len(opening)
                else:
                    yield "", 0


def _narrowed(
    template: ChatTemplate, messages: Messages, text: str, rewritten: list[Reply]
) -> Iterator[Reply]:
    """A reply lies between the messages around it, and ends by the last end of a turn there."""
    places, ending = _places(template, messages, text), template.closing().end_of_turn
    for reply in rewritten:
        i = reply.message
        before = (places[j][1] for j in reversed(range(i)) if j in places)
        beyond = (places[j][0] for j in range(i + 1, len(messages)) if j in places)
        start, end = max(next(before, 0), reply.start), next(beyond, len(text))
        if start > end:  # the template changes the order of the messages
            start, end = 0, len(text)
        elif ending and i in places and ending in text[places[i][1] : end]:
            end = text.rindex(ending, 0, end) + len(ending)
        yield reply._replace(start=start, end=end)


def _places(template: ChatTemplate, messages: Messages, text: str) -> dict[int, tuple[int, int]]:
    """For each message, the first and the last place in the text at which a tag shows it."""
    tagged = [dict(message) for message in messages]
    for i, message in enumerate(tagged):
        tag = _TAG.format(i)
        if message["role"] != "system":  # some templates move that into a later message
            opening = "" if message["role"] == "assistant" else tag  # its start may be cut off
            for key in filter(message.get, PARTS):
                message[key] = _tagged(message[key], opening, tag)
    first, *pieces = _TAGS.split(template.render(tagged))
    if first + "".join(pieces[1::2]) != text:  # the tags changed what the template writes
        return {}
    places: dict[int, tuple[int, int]] = {}
    at = len(first)
    for i, following in zip(map(int, pieces[::2]), pieces[1::2], strict=True):
        places[i] = places[i][0] if i in places else at, at
        at += len(following)
    return places


def _tagged(value: Any, before: str, after: str) -> Any:
    """Each text and name in the value, with tags inside any white space that may be trimmed."""
    if isinstance(value, str) and (core := value.strip()):
        return value.replace(core, before + core + after, 1)
    if isinstance(value, list | tuple):
        return [_tagged(part, before, after) for part in value]
    if isinstance(value, Mapping):
        keys = value.keys() & {"text", "name", "function"}
        return {**value, **{key: _tagged(value[key], before, after) for key in keys}}
    return value


def lost_parts(template: ChatTemplate, messages: Messages) -> list[str]:
    """The parts of replies of which the template leaves out some piece. Each piece gets a tag."""
    numbers: dict[tuple[object, ...], int] = {}  # by the name of a part, and the way to its piece

    def tag(*path: object) -> str:
        return _TAG.format(numbers.setdefault(path, len(numbers)))

    def tagged(value: Any, *path: object) -> Any:
        if isinstance(value, list | tuple):
            return [tagged(piece, *path, k) for k, piece in enumerate(value)]
        if isinstance(value, Mapping) and value and path[-1] in _ARGUMENTS:
            return {**value, tag(*path): ""}
        if isinstance(value, Mapping):
            return {k: tagged(v, *path, k) if k in _WRITTEN else v for k, v in value.items()}
        if not isinstance(value, str) or not value.strip():
            return value
        value = _FIRST_WORD.sub(lambda word: word[0] + tag(*path, "start"), value, count=1)
        return value if path[-1] in _ARGUMENTS else _tagged(value, "", tag(*path, "end"))

    chat = [dict(message) for message in messages]
    for i, message in enumerate(chat):
        if message["role"] == "assistant":
            for key in filter(message.get, (*PARTS, *REASONING)):
                part = "reasoning" if key in REASONING else key  # servers save it under two keys
                message[key] = tagged(message[key], f"the {part} of messages[{i}]")
    written = set(map(int, _TAGS.findall(template.render(chat))))
    return [str(path[0]) for path, number in numbers.items() if number not in written]


def tool_results(
    template: ChatTemplate, messages: Messages, text: str, reply: Reply
) -> tuple[int, int]:
    """The stretch that a reply's `tool_responses` add, where the template writes them inside it."""
    closing, message = template.closing(), messages[reply.message]
    turn = text[reply.start : reply.end]
    controls = sorted((c for c in closing.controls.values() if c in text), key=len, reverse=True)
    # Control tokens are compared whole, since two of them often start alike.
    pieces = re.compile("|".join([*map(re.escape, controls), "."]), re.DOTALL).findall

    def without(*keys: str) -> list[str]:
        bare = {"content": "", **{k: v for k, v in message.items() if k not in keys}}
        closed = template.render([*messages[: reply.message], bare])
        return pieces(_stopped(closed, closing.after)[reply.start :])

    whole = pieces(turn)
    shorter = without("tool_responses"), without("tool_responses", "content")
    head = max(shared_length(whole, each) for each in shorter)
    tail = shared_length(whole[head:][::-1], without("tool_responses", "tool_calls")[::-1])
    start = reply.start + len("".join(whole[:head]))
    return start, start + len("".join(whole[head : len(whole) - tail]))

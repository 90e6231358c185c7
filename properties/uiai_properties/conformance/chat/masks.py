"""The masks of a saved chat, judged against its gate."""

from itertools import takewhile
from typing import Any, NamedTuple

from uiai.errors import InvalidInput, quoted
from uiai_properties.conformance.chat.files import ChatLine, chat_of, whole_numbers
from uiai_properties.conformance.chat.gate import Chat, ChatGate, Unclear
from uiai_properties.conformance.chat.replies import Reply
from uiai_properties.conformance.chat.templates import ChatTemplate, shared_length
from uiai_properties.conformance.chat.tokens import SavedIds

IGNORED = -100
"""The label of a token that is not marked."""

_OTHER_MASKS = "attention_mask", "special_tokens_mask"
_TRAINED = "weight", "train", "training", "loss"  # 0 or false keeps a reply out of the loss
_SHIFTED = "each label is the next token, but the models of transformers shift labels themselves"


class Mistake(NamedTuple):
    """The tokens that one mask marks wrongly. Positions count any padding."""

    mask: str
    marks: list[int]
    gate: ChatGate
    positions: list[int]
    remark: str

    @property
    def is_line_break(self) -> bool:
        return self.gate.line_breaks.issuperset(self.positions)


def judge_line(template: ChatTemplate, line: ChatLine) -> tuple[ChatGate, list[Mistake]]:
    """Judge each mask of the line, or else the template's. An unclear token is never wrong."""
    names = _mask_names(line)
    chat = chat_of(template, line, masked=not names)
    gate = ChatGate(chat, _tokens(chat, line))
    if not gate.unclear and not any(_trained(gate)):
        gate.unclear.append(Unclear(range(0), "its tokens hold no reply to train on"))
    if names:
        mistakes = [_compare(name, *_marks(line, name, gate.ids), gate) for name in names]
    else:
        plain = gate if gate.ids == chat.plain.ids else ChatGate(chat, chat.tokens(chat.plain.ids))
        mistakes = [_compare("the template's mask", chat.template_mask, [], plain)]
    return gate, [mistake for mistake in mistakes if mistake.positions]


def corrected(line: ChatLine, gate: ChatGate | None) -> ChatLine:
    """The line with its ids and its right masks. They are null where that cannot be known."""
    names = _mask_names(line) or ["assistant_masks"]
    if gate is None:
        return {**line, **dict.fromkeys(names)}
    masks: dict[str, Any] = dict.fromkeys(names)
    if not gate.unclear:
        trained = _trained(gate)
        labels = [token if own else IGNORED for token, own in zip(gate.ids, trained, strict=True)]
        masks = {name: {"labels": labels, "gate": gate.marks}.get(name, trained) for name in names}
    return {**line, "input_ids": gate.ids, **masks}


def _mask_names(line: ChatLine) -> list[str]:
    named = (key for key in line if key in ("labels", "gate") or key.endswith(("mask", "masks")))
    return [key for key in named if key not in _OTHER_MASKS and line[key] is not None]


def _is_excluded(chat: Chat, reply: Reply) -> bool:
    return any(chat.messages[reply.message].get(key) == 0 for key in _TRAINED)


def _trained(gate: ChatGate) -> list[int]:
    """The gate, less the replies that the chat itself keeps out of the loss."""
    marks = gate.marks.copy()
    for reply, turn in gate.turns.items():
        if _is_excluded(gate.chat, reply):
            marks[turn.start : turn.stop] = [0] * len(turn)
    return marks


def _compare(name: str, marks: list[int], shifted: list[int], gate: ChatGate) -> Mistake:
    """A mask may mark all the replies, or only those that are trained on."""
    if marks == gate.marks and not gate.unclear:
        return Mistake(name, marks, gate, shifted, _SHIFTED)
    unclear = {t for each in gate.unclear for t in each.tokens}
    clear = [t for t in range(len(marks)) if t not in unclear]
    differences = ([t for t in clear if marks[t] != own[t]] for own in (_trained(gate), gate.marks))
    wrong = min(differences, key=len) or shifted
    if any(marks):
        return Mistake(name, marks, gate, wrong, _SHIFTED if shifted else "")
    for reply, turn in gate.turns.items():
        if not wrong and reply.rewritten and not _is_excluded(gate.chat, reply):
            wrong = list(turn)  # some of these are the assistant's, though it is unclear which
    return Mistake(name, marks, gate, wrong, "it marks no token at all")


def _tokens(chat: Chat, line: ChatLine) -> SavedIds:
    """The line's own ids, which may be padded on either side, or else the template's."""
    if line.get("input_ids") is None:
        return chat.tokens(chat.ids())
    ids, plain, tokenizer = whole_numbers(line, "input_ids"), chat.plain.ids, chat.plain.tokenizer
    if not ids or min(ids) < 0 or max(ids) >= len(tokenizer):
        raise InvalidInput(f"input_ids: expected the ids of tokens, not {quoted(ids)}")
    if ids == plain:
        return chat.tokens(ids)
    if line.get("attention_mask") is not None:
        seen = whole_numbers(line, "attention_mask", len(ids))
        return SavedIds(chat.plain, ids, _leading(seen, 0), len(ids) - _leading(seen[::-1], 0))
    # The padding token may also be one of the chat's own, such as the one that ends a turn.
    pad = tokenizer.pad_token_id
    start = max(_leading(ids, pad) - _leading(plain, pad), 0)
    stop = len(ids) - _leading(ids[::-1], pad)
    stop += shared_length(ids[stop:], SavedIds(chat.plain, ids, start, stop).missing)
    return SavedIds(chat.plain, ids, start, stop)


def _leading(values: list[int], value: int | None) -> int:
    return len(list(takewhile(lambda each: each == value, values)))


def _marks(line: ChatLine, name: str, ids: list[int]) -> tuple[list[int], list[int]]:
    """1 for each marked token, and the positions whose label is that of the next token."""
    values = whole_numbers(line, name, len(ids))
    if name != "labels":
        if others := set(values) - {0, 1}:
            raise InvalidInput(f"{name}: expected only 0 and 1, not {quoted(min(others))}")
        return values, []
    strays = [t for t, label in enumerate(values) if label not in (IGNORED, ids[t])]
    pairs = zip(values, ids[1:], strict=False)
    if strays and not all(label in (IGNORED, following) for label, following in pairs):
        t = strays[0]
        raise InvalidInput(
            f"labels[{t}] is {values[t]}, but must be {IGNORED} or its token, {ids[t]}"
        )
    return [int(label != IGNORED) for label in values], strays

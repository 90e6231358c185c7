"""The record of `uiai mask`, and its sentences."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import takewhile

from uiai import InvalidInput
from uiai_properties.conformance.chat.files import parsed
from uiai_properties.conformance.chat.gate import ChatGate
from uiai_properties.conformance.chat.masks import Mistake, corrected, judge_line
from uiai_properties.conformance.chat.templates import ChatTemplate
from uiai_reports.records import Record

_SHOWN = 3  # chats of each kind
_CONTEXT, _LONGEST = 6, 16  # tokens
_VERDICTS = {"wrong": "fails", "refused": "refused", "undecided": "undecided", "right": "passes"}
_COUNTS = "chats", *_VERDICTS, "line_break", "without_reply", "unmarked", "wrongly_marked"


class MaskReport:
    """What has been found in the chats so far. If it `corrects`, it keeps each line."""

    def __init__(self, template: ChatTemplate, allow_line_break: bool, corrects: bool) -> None:
        self._template, self._allowed, self._corrects = template, allow_line_break, corrects
        self.counts = Counter[str]()
        self.corrected: list[str] = []
        self._ending = ""
        self._shown: dict[str, list[Record]] = defaultdict(list)

    def add(self, number: int, text: str) -> None:
        self.counts["chats"] += 1
        line, gate = None, None
        try:
            line = parsed(text)
            gate, mistakes = judge_line(self._template, line)
        except InvalidInput as error:
            self.counts["refused"] += 1
            self._show("refusals", {"line": number, "reason": str(error)})
        else:
            self._count(number, gate, mistakes)
        if self._corrects and line is None:  # it is no JSON, and is copied as it stands
            self.corrected.append(text.encode(errors="backslashreplace").decode())
        elif self._corrects and line is not None:
            self.corrected.append(json.dumps(corrected(line, gate)))

    def _count(self, number: int, gate: ChatGate, mistakes: list[Mistake]) -> None:
        self._ending = self._ending or gate.chat.closing.end_of_turn
        faults = [mistake for mistake in mistakes if not mistake.is_line_break]
        self.counts["line_break"] += bool(mistakes) and not faults
        self.counts["without_reply"] += not any(gate.turns.values())
        if wrong := faults if faults or self._allowed else mistakes:
            self.counts["wrong"] += 1
            marks = {t: mistake.marks[t] for mistake in wrong for t in mistake.positions}.values()
            self.counts.update(unmarked=len(marks) - sum(marks), wrongly_marked=sum(marks))
            kind = "mistakes" if faults else "line_breaks"
            if len(self._shown[kind]) < _SHOWN:
                self._show(kind, {"line": number, **_in_context(wrong[0])})
        else:
            self.counts["undecided" if gate.unclear else "right"] += 1
        if gate.unclear:
            self._show("unclear", {"line": number, "reason": gate.unclear[0].reason})

    def _show(self, kind: str, example: Record) -> None:
        if len(self._shown[kind]) < _SHOWN:
            self._shown[kind].append(example)

    def record(self) -> Record:
        return {
            "end_of_turn": self._ending,
            "verdict": next(said for kind, said in _VERDICTS.items() if self.counts[kind]),
            "line_break_allowed": self._allowed,
            **{key: self.counts[key] for key in _COUNTS},
            "mistakes": [*self._shown["mistakes"], *self._shown["line_breaks"]][:_SHOWN],
            "unclear": self._shown["unclear"],
            "refusals": self._shown["refusals"],
        }


def _in_context(mistake: Mistake) -> Record:
    """The first run of tokens that are wrong in the same way, leaving line breaks to the last."""
    gate, marks = mistake.gate, mistake.marks
    positions = [t for t in mistake.positions if t not in gate.line_breaks] or mistake.positions
    start = positions[0]
    pairs = enumerate(positions, start)
    run = takewhile(lambda pair: pair[0] == pair[1] and marks[pair[0]] == marks[start], pairs)
    stop = start + len(list(run))

    def decode(first: int, past: int) -> str:
        text = gate.chat.plain.decode(gate.ids[max(first, 0) : past])
        return text.strip("\ufffd") or text  # a cut may fall inside a character

    text = decode(start, stop)
    if stop - start > _LONGEST:
        text = f"{decode(start, start + _CONTEXT)} … {decode(stop - _CONTEXT, stop)}"
    return {
        "mask": mistake.mask,
        "first": start,
        "last": stop - 1,
        "writer": "world" if marks[start] and not gate.marks[start] else "assistant",
        "before": decode(start - _CONTEXT, start),
        "tokens": text,
        "after": decode(stop, stop + _CONTEXT),
        "remark": "it is only the line break" if mistake.is_line_break else mistake.remark,
        "input_ids": gate.ids,
        "marks": marks,
        "gate": None if gate.unclear else gate.marks,
    }


def sentences(record: Record) -> Iterator[str]:
    for each in record["mistakes"]:
        first, last = each["first"], each["last"]
        tokens = f"token {first}" if first == last else f"tokens {first} to {last}"
        fault = f"marks {tokens}, which the assistant did not write"
        if each["writer"] == "assistant":
            fault = f"leaves out {tokens}, which the assistant wrote"
        remark = each["remark"] and f"; {each['remark']}"
        yield f"line {each['line']}: {each['mask']} {fault}{remark}"
        yield "  {before}⟦{tokens}⟧{after}".format_map(each).replace("\n", "\\n") + "\n"
    for each in record["unclear"]:
        yield "line {line} cannot be judged in full: {reason}\n".format_map(each)
    yield (
        "{file}: {verdict}. Chats: {chats:,}, of which {right:,} right, {wrong:,} wrong and "
        "{undecided:,} undecided.".format_map(record)
    )
    if record["refused"]:
        yield f"Lines that were refused, and so not judged: {record['refused']:,}."
    if record["without_reply"]:
        yield f"Chats with no token of the assistant: {record['without_reply']:,}."
    if record["line_break"]:
        how = "It is allowed" if record["line_break_allowed"] else "--allow-line-break allows it"
        fault = "only fault is to mark the line break after a turn"
        yield f"Chats whose {fault}: {record['line_break']:,}. {how}."
    if record["wrong"]:
        yield (
            "The assistant's tokens that are left out: {unmarked:,}. "
            "Other tokens that are marked: {wrongly_marked:,}.".format_map(record)
        )
    if record["end_of_turn"]:
        yield f"A turn of the assistant runs up to and including {record['end_of_turn']!r}."

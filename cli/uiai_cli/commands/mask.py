"""`uiai mask`."""

from __future__ import annotations

import os
from collections import Counter
from itertools import chain, takewhile
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from uiai.errors import InvalidInput, at
from uiai_cli.options import Argument, Option
from uiai_cli.terminal import Json, Out, progress, save_result, say, say_json, status_of

if TYPE_CHECKING:
    from uiai_properties.conformance.chat.files import JudgedChat, Mistake

_SHOWN = 3  # chats of each verdict
_CONTEXT = 6  # tokens
_LONGEST = 16


def mask(
    file: Annotated[Path, Argument(metavar="FILE", help="JSONL: one chat on each line.")],
    tokenizer: Annotated[str, Option(metavar="NAME", help="A model on Hugging Face, or a folder.")],
    template: Annotated[
        Path | None, Option(metavar="FILE", help="Use this Jinja chat template instead.")
    ] = None,
    end_of_turn: Annotated[
        str | None,
        Option(metavar="TEXT", help="Where generation stops, if not at the usual token."),
    ] = None,
    json: Json = False,
    out: Out = None,
) -> None:
    """Check which tokens of each chat are marked as the assistant's."""
    from uiai_properties.conformance.chat import files as chat_files
    from uiai_properties.conformance.chat.replies import ChatTemplate

    lines = chat_files.lines(file)
    with at(file):  # before the tokenizer, which is slow to load
        if not (first := next(lines, None)):
            raise InvalidInput("it has no chats")
    counts, corrected = Counter[str](), []
    shown: dict[str, list[dict[str, Any]]] = {"mistakes": [], "unclear": []}
    with progress(f"loading {tokenizer}") as update:
        chat_template = ChatTemplate(_load(tokenizer, template), {}, end_of_turn)
        with at(tokenizer):
            ending = chat_template.closing().end_of_turn
        with at(file):
            for number, line in chain([first], lines):
                update(f"line {number:,}: {counts['wrong']:,} wrong so far")
                with at(f"line {number}"):
                    judged = chat_files.judge_line(chat_template, line)
                _count(number, judged, counts, shown)
                if out:
                    corrected.append(dumps(chat_files.corrected(line, judged)) + "\n")
    verdict = "fails" if counts["wrong"] else "undecided" if counts["undecided"] else "passes"
    keys = "chats", "right", "wrong", "undecided", "without_reply", "unmarked", "wrongly_marked"
    setting = {"file": str(file), "tokenizer": tokenizer, "end_of_turn": ending}
    record = {**setting, "verdict": verdict, **{key: counts[key] for key in keys}, **shown}
    if out:
        files = {"report.json": dumps(record) + "\n", "corrected.jsonl": "".join(corrected)}
        save_result(out, files)
    if json:
        say_json(record)
    else:
        _show(record, out)
    raise SystemExit(status_of([verdict]))


def _load(name: str, template: Path | None) -> Any:
    # Or it would warn of what this command is about to explain.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    try:
        text = template and template.read_text("utf-8-sig")
    except (OSError, ValueError) as error:
        raise InvalidInput(f"{template}: cannot read it: {error}") from None
    try:
        from transformers import AutoTokenizer
    except ImportError:
        raise InvalidInput("this needs transformers: install uiai with its `chat` extra") from None
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # each kind of tokenizer has errors of its own
        cause = str(error).strip().partition("\n")[0]
        if "trust_remote_code" in str(error):
            cause = "it needs code from its repository, which uiai never runs"
        if name.startswith((".", "/")) and not Path(name).is_dir():
            cause = "there is no such folder"
        raise InvalidInput(f"cannot load the tokenizer {name}: {cause}") from None
    tokenizer.chat_template = text if template else tokenizer.chat_template
    if not tokenizer.chat_template:
        raise InvalidInput(f"{name} has no chat template; give one with --template")
    return tokenizer


def _count(
    number: int, judged: JudgedChat, counts: Counter[str], shown: dict[str, list[dict[str, Any]]]
) -> None:
    unclear = judged.chat.unclear
    counts["chats"] += 1
    counts["wrong" if judged.mistakes else "undecided" if unclear else "right"] += 1
    counts["without_reply"] += not (unclear or any(judged.gate))
    wrong = {t for mistake in judged.mistakes for t in mistake.positions}
    unmarked = sum(judged.gate[t] for t in wrong)
    counts.update(unmarked=unmarked, wrongly_marked=len(wrong) - unmarked)
    if judged.mistakes and len(shown["mistakes"]) < _SHOWN:
        shown["mistakes"].append({"line": number, **_in_context(judged, judged.mistakes[0])})
    if unclear and len(shown["unclear"]) < _SHOWN:
        shown["unclear"].append({"line": number, "reason": unclear[0].reason})


def _in_context(judged: JudgedChat, mistake: Mistake) -> dict[str, Any]:
    """The first run of tokens that are wrong in the same way."""
    ids, gate, start = judged.ids, judged.gate, mistake.positions[0]
    positions = enumerate(mistake.positions, start)
    run = takewhile(lambda pair: pair[0] == pair[1] and gate[pair[0]] == gate[start], positions)
    stop = start + len(list(run))

    def decode(tokens: list[int]) -> str:
        text: str = judged.chat.tokenizer.decode(tokens, clean_up_tokenization_spaces=False)
        return text.strip("\ufffd") or text  # a cut may fall inside a character

    text = decode(ids[start:stop])
    if stop - start > _LONGEST:
        text = f"{decode(ids[start : start + _CONTEXT])} … {decode(ids[stop - _CONTEXT : stop])}"
    return {
        "mask": mistake.mask,
        "first": start,
        "last": stop - 1,
        "writer": "assistant" if gate[start] else "world",
        "before": decode(ids[max(start - _CONTEXT, 0) : start]),
        "tokens": text,
        "after": decode(ids[stop : stop + _CONTEXT]),
        "remark": mistake.remark or ("" if any(mistake.marks) else "it marks no token at all"),
        "input_ids": ids,
        "marks": mistake.marks,
        "gate": None if judged.chat.unclear else gate,
    }


def _show(record: dict[str, Any], out: Path | None) -> None:
    for each in record["mistakes"]:
        first, last = each["first"], each["last"]
        tokens = f"token {first}" if first == last else f"tokens {first} to {last}"
        fault = f"marks {tokens}, which the assistant did not write"
        if each["writer"] == "assistant":
            fault = f"leaves out {tokens}, which the assistant wrote"
        remark = each["remark"] and f"; {each['remark']}"
        say(f"line {each['line']}: {each['mask']} {fault}{remark}")
        say("  {before}⟦{tokens}⟧{after}".format_map(each).replace("\n", "\\n") + "\n")
    for each in record["unclear"]:
        say("line {line} has tokens that cannot be judged: {reason}\n".format_map(each))
    say(
        "{file}: {verdict}. Chats: {chats:,}, of which {right:,} right, {wrong:,} wrong and "
        "{undecided:,} undecided.".format_map(record)
    )
    if record["without_reply"]:
        say("Chats with no token of the assistant: {without_reply:,}.".format_map(record))
    if record["wrong"]:
        say(
            "The assistant's tokens that are left out: {unmarked:,}. "
            "Other tokens that are marked: {wrongly_marked:,}.".format_map(record)
        )
    if record["end_of_turn"]:
        say(f"A turn of the assistant runs up to and including {record['end_of_turn']!r}.")
    if out:
        say(f"The chats with their right masks are in {out / 'corrected.jsonl'}")
    elif record["wrong"]:
        say("With --out DIR, the chats are written again with their right masks.")

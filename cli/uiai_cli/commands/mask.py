"""`uiai mask`."""

from itertools import chain
from json import dumps
from pathlib import Path
from typing import Annotated

from uiai.errors import InvalidInput, at
from uiai_cli.options import Argument, Option
from uiai_cli.terminal import (
    Exit,
    Json,
    Out,
    complain,
    progress,
    save_result,
    say,
    say_json,
    status_of,
)


def mask(
    file: Annotated[Path, Argument(metavar="FILE", help="Chats: one on each line, or an array.")],
    tokenizer: Annotated[str, Option(metavar="NAME", help="A model on Hugging Face, or a folder.")],
    template: Annotated[
        Path | None, Option(metavar="FILE", help="Use this Jinja chat template instead.")
    ] = None,
    end_of_turn: Annotated[
        str | None,
        Option(metavar="TEXT", help="Where generation stops, if not at the usual token."),
    ] = None,
    allow_line_break: Annotated[
        bool, Option(help="Let a mask mark the line break after each turn of the assistant.")
    ] = False,
    json: Json = False,
    out: Out = None,
) -> None:
    """Check which tokens of each chat are marked as the assistant's."""
    from uiai_properties.conformance.chat.files import chat_texts
    from uiai_properties.conformance.chat.templates import load_template
    from uiai_reports.chats import MaskReport, sentences

    texts = chat_texts(file)
    with at(file):  # before the tokenizer, which is slow to load
        if not (first := next(texts, None)):
            raise InvalidInput("it has no chats")
    with progress(f"loading {tokenizer}") as update:
        loaded = load_template(tokenizer, template, end_of_turn)
        report = MaskReport(loaded, allow_line_break, corrects=bool(out))
        for number, text in chain([first], texts):
            update(f"line {number:,}: {report.counts['wrong']:,} wrong so far")
            report.add(number, text)
    record = {"file": str(file), "tokenizer": tokenizer, **report.record()}
    for refusal in record["refusals"]:
        complain(f"uiai: {file}: line {refusal['line']}: {refusal['reason']}")
    if json:
        say_json(record)
    else:
        say("\n".join(sentences(record)))
    if out:
        lines = "".join(f"{line}\n" for line in report.corrected)
        save_result(out, {"report.json": dumps(record) + "\n", "corrected.jsonl": lines})
    if out and not json:
        say(f"The chats with their right masks are in {out / 'corrected.jsonl'}")
    elif record["wrong"] and not json:
        say("With --out DIR, the chats are written again with their right masks.")
    verdict = record["verdict"]
    raise SystemExit(Exit.BAD_INPUT if verdict == "refused" else status_of([verdict]))

"""`uiai mask` and `chat_gate` against applying the chat template and tokenizing, in one process.

Usage: python benchmarks/chat.py [TOKENIZER]. It needs the `chat` extra. The time to import
transformers, which both sides would pay, is left out. Loading the tokenizer counts against ours.
"""

import json
import random
import sys
from contextlib import redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from transformers import AutoTokenizer

from uiai_cli.main import run
from uiai_properties.conformance.chat.gate import chat_gate

SIZES = [(4000, 1, 8), (1000, 4, 40), (100, 4, 600), (20, 200, 20), (2, 4000, 3)]
"""Chats, exchanges in each, and words in a message."""
WORDS = (Path(__file__).parents[1] / "README.md").read_text("utf-8").split()


def seconds(work, *arguments):
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def main(name="HuggingFaceTB/SmolLM2-135M-Instruct"):
    tokenizer, chance = AutoTokenizer.from_pretrained(name), random.Random(0)

    def plain(chats):
        return [tokenizer.apply_chat_template(chat) for chat in chats]

    def gates(chats):
        return [chat_gate(tokenizer, chat) for chat in chats]

    def command(file):
        with redirect_stdout(StringIO()), suppress(SystemExit):
            run(["mask", str(file), "--tokenizer", str(file.parent)])

    print("chats  exchanges  words  plain (s)  chat_gate / plain  uiai mask / plain")
    with TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        file = Path(folder, "chats.jsonl")
        for count, exchanges, words in SIZES:
            chats = [
                [
                    {"role": role, "content": " ".join(chance.choices(WORDS, k=words))}
                    for role in ["user", "assistant"] * exchanges
                ]
                for _ in range(count)
            ]
            file.write_text("".join(json.dumps({"messages": chat}) + "\n" for chat in chats))
            base = min(seconds(plain, chats) for _ in range(2))
            gate, mask = seconds(gates, chats) / base, seconds(command, file) / base
            print(f"{count:5}  {exchanges:9}  {words:5}  {base:9.2f}  {gate:17.1f}  {mask:17.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])

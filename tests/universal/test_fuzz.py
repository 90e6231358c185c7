"""Any text gives a law or one of our own errors, in a process with capped CPU time and memory."""

import os
import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from uiai import UiaiError
from uiai.model.semimeasure import resume, row
from uiai.universal import ProgramGenerator, decode, encode, parse
from uiai.universal.machine import MAX_STEPS

CPU_SECONDS, BYTES = 90, 2**30
WORDS = ["0", "1", "read", "more", "flip", "again", "r0", "r1", "r999"]
PIECES = [
    *WORDS,
    *"+-()=",
    "if",
    "then",
    "else",
    "set",
    "in",
    "r",
    "r00",
    "r²",
    "٣",
    "\0",
    "the end",
]

valid = st.recursive(
    st.sampled_from(WORDS),
    lambda parts: st.builds(
        str.format,
        st.sampled_from(
            [
                "{} + {}",
                "{} - ({})",
                "if {} then {} else {}",
                "(set r0 = {} in {})",
                "set r1 = {} in {}",
            ]
        ),
        parts,
        parts,
        parts,
    ),
    max_leaves=25,
)
noise = st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join)
damaged = st.builds(lambda t, k, n: t[:k] + n + t[k + 1 :], valid, st.integers(0, 40), noise)
repeated = st.builds(
    lambda pair, n, middle: pair[0] * n + middle + pair[1] * n,
    st.sampled_from(
        [
            ("(", ")"),
            ("1 + ", ""),
            ("1 + (", ")"),
            ("if ", " then 1 else 0"),
            ("set r0 = 1 in ", ""),
        ]
    ),
    st.sampled_from([99, 100, 101, 250, 5000, 10**6]),
    valid,
)
COSTLY = [
    "if flip then (set r0 = r0 + r0 + flip in again) else r0",
    "if 1 then (set r0 = 1" + " + r0" * 90 + " in again) else 0",
    "if 1 then (set r999 = r999 + 1 in again) else 0",
    "if flip then again + again + again else flip",
    "if flip then flip + again else 0",
    "if 1 then " + "flip + " * 90 + "again else 0",
    "set r0 = r0 + r0 + flip in " * 60 + "r0",
]


def outcome(text, prefix, steps):
    try:
        program = parse(text)
    except UiaiError as error:
        return f"parse: {type(error).__name__}"
    assert parse(str(program)) == decode(encode(program)) == program
    try:
        generator = ProgramGenerator(program, "01", steps)
        law = row(generator, resume(generator, prefix).start)
    except UiaiError as error:
        return f"run: {type(error).__name__}"
    return "writes" if law else "runs on"


def fuzz():
    seen = Counter(outcome(text, "1101", MAX_STEPS) for text in COSTLY)

    @seed(0)
    @settings(max_examples=500, deadline=None, database=None)
    @given(valid | noise | damaged | repeated, st.text("01"), st.sampled_from([0, 1, 3, 12]))
    def any_text(text, prefix, steps):
        seen[outcome(text, prefix, steps)] += 1

    any_text()
    return seen


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux resource limits")
def test_every_text_gives_a_result_or_our_own_error():
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # each thread's buffers count against the cap
    done = subprocess.run([sys.executable, __file__], capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stderr
    assert set(done.stdout.splitlines()) == {
        "parse: InvalidInput",
        "parse: LimitExceeded",
        "run: LimitExceeded",
        "runs on",
        "writes",
    }


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES))
    print(*fuzz(), sep="\n")

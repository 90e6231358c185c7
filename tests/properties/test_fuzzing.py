"""Whatever the input, our parsers give a result or our own error, within a cap on memory.

The cap on time is a count of moves, so that it is the same on every machine.
"""

import json
import tracemalloc
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uiai
from uiai_properties import judge
from uiai_properties.bundled import bundled
from uiai_properties.claims.case import Case
from uiai_properties.claims.inequality import QUANTITIES, SETTINGS

TEXT = (Path(__file__).parents[2] / "examples/biased-coins.toml").read_text()
pytestmark = pytest.mark.slow
more = settings(max_examples=6 * settings().max_examples)
WORDS = "0 1 -1 1/0 1/2 1e-999999999 1e9999 emit next states start default by_prompt shown"
words = st.sampled_from([*WORDS.split(), ""])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=5,
)
expressions = st.recursive(
    st.sampled_from([*QUANTITIES, *SETTINGS, "0", "1", "0.5", "1e9999", "1e-9999", "7"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds(
            str.format,
            st.sampled_from(["ln({})", "sqrt({})", "exp({})", "2({})²", "-{}", "({})^8"]),
            inner,
        )
    ),
    max_leaves=6,
)


@contextmanager
def capped():
    tracemalloc.start()
    try:
        with suppress(uiai.UiaiError):
            yield
        assert tracemalloc.get_traced_memory()[1] < 50 * 2**20
    finally:
        tracemalloc.stop()


def read_and_evaluate(text):
    with capped():
        assert uiai.Evaluation(uiai.loads(text), max_moves=20_000).halted <= 1


@more
@given(st.integers(0, len(TEXT)), st.integers(0, 8), st.text(max_size=4) | words)
def test_damaged_toml(start, length, patch):
    read_and_evaluate(TEXT[:start] + patch + TEXT[start + length :])


@more
@given(st.data())
def test_documents_with_any_value_in_any_place(data):
    document = node = uiai.to_document(bundled()["ragged-tokens"])
    while True:
        keys = st.sampled_from(list(node) if isinstance(node, dict) else range(len(node)))
        key = data.draw(keys)
        if not isinstance(node[key], dict | list) or data.draw(st.integers(0, 3)) == 0:
            break
        node = node[key]
    if isinstance(node, dict) and data.draw(st.integers(0, 3)) == 0:
        key = data.draw(words)
    node[key] = data.draw(values)
    read_and_evaluate(json.dumps(document))


@more
@given(
    st.text(max_size=30) | st.builds("{} <= {}".format, expressions, expressions),
    st.sampled_from(["tight", "outside-class", "halting"]),
)
def test_conjectures(text, name):
    case = Case(bundled()[name], max_moves=20_000)
    with capped():
        assert judge(text, case).verdict in ("holds", "fails", "undecided", "not-applicable")

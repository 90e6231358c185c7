import io
import json

from uiai.oracle import costs

GOOD = b'{"id": 1, "op": "segment", "symbols": ["0"], "gate": [1]}'
REPLY = {"id": 1, "result": [{"by": "agent", "symbols": ["0"]}]}


def replies(uiai, monkeypatch, data):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    done = uiai("oracle")
    assert (done.status, done.err) == (0, "")
    return [json.loads(line) for line in done.out.splitlines()]


def test_a_malformed_line_gets_an_error_and_the_next_is_served(uiai, monkeypatch):
    *bad, good = replies(uiai, monkeypatch, b"nonsense\n\xff\n[1]\n" + GOOD)
    assert [(reply["id"], reply["error"]) for reply in bad] == [(None, "invalid")] * 3
    assert good == REPLY


def test_a_line_past_the_limit_gets_one_reply(uiai, monkeypatch):
    monkeypatch.setattr(costs, "LINE_BYTES", 100)
    long, good = replies(uiai, monkeypatch, b" " * 1000 + GOOD + b"\n" + GOOD + b"\r\n")
    assert "the limit for a line" in long["message"]
    assert good == REPLY

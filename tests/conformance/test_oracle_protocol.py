import json
from fractions import Fraction
from math import log

import numpy as np
import pytest
from hypothesis import given

import uiai
from uiai.files.writing import generator_table, rule_table
from uiai.oracle import OPERATIONS, Operation, answer, answer_line, costs
from uiai_properties import strategies
from uiai_properties.conformance.requests import building as build

COINS = build.hypotheses([build.coin("9/10"), build.coin("1/10")])


def result(request):
    return answer({"id": 1, **request})["result"]


def test_divergences_are_between_completed_laws():
    got = result(build.divergence("1/2 1/2", "3/10 3/10"))
    assert got["tv"] == "2/5"
    assert float(got["kl"]) == pytest.approx(log(5 / 3), rel=1e-15)
    assert result(build.divergence("1/2 1/2 0", "1/2 1/2 0")) == {"kl": "0", "tv": "0"}
    assert result(build.divergence("3/10 3/10 2/5", "1/2 1/2 0"))["kl"] == "inf"


def test_the_published_example():
    rows = ["0.2 0.8", "0.9 0.1"]
    assert result(build.weigh("0.35 0.65", rows, "10"))[0] == "56/69"
    assert result(build.weigh("0.35 0.65", rows, "00"))[0] == "112/229"


def test_impossible_evidence_is_an_error_for_weights_and_bottom_for_tokens():
    belief = build.posterior(build.hypotheses([build.coin(0)]), uiai.world("1"))
    assert answer({"id": "a", **belief}) == {"id": "a", "error": "impossible-evidence"}
    assert result(build.action(belief, build.rule())) == {"tokens": {}, "halt": "1"}


@given(strategies.mixtures(), strategies.histories(), strategies.token_rules())
def test_actions_are_the_reference_definition(mixture, history, rule):
    tables = build.hypotheses([generator_table(p.generator) for p in mixture], mixture.weights)
    got = result(build.action(build.posterior(tables, *history), rule_table(rule)))
    law = uiai.action_law(mixture, history, rule)
    assert {tuple(token.split()): Fraction(p) for token, p in got["tokens"].items()} == law
    assert Fraction(got["halt"]) == 1 - sum(law.values())


@pytest.mark.parametrize("limit", ["PRODUCT_BITS", "SUM_BITS"])
def test_results_too_long_to_be_exact_are_decimals(monkeypatch, limit):
    belief = build.posterior(COINS, uiai.world("1 1 0"))
    monkeypatch.setattr(costs, limit, 1)
    assert result(belief) == ["0." + "9".ljust(30, "0"), "0." + "1".ljust(30, "0")]
    law = result(build.action(belief, build.rule()))
    assert (law["tokens"]["1"], law["halt"]) == ("0." + "82".ljust(28, "0"), "0")
    refuted = build.weigh("1/2 1/2", ["1/3 0", "0 1/7"], "00")
    assert answer(refuted)["error"] == "impossible-evidence"


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (build.divergence("1/2", "1/2 1/2"), "p has 1 chances, but q has 2"),
        (build.divergence("3/4 1/2", "1/2 1/2"), "p: the chances sum to 5/4"),
        (build.segment("01", "1"), "the gate has 1 values for 2 positions"),
        (build.segment("0", "2"), "must be 0 or 1"),
        (build.weigh("1/2", ["3/2"], "0"), "likelihoods[0][0]: 3/2 is not a chance"),
        (build.weigh("1/2", [], ""), "each hypothesis needs one of both"),
        (build.posterior(COINS, uiai.world("2")), "history[0].symbols: unknown symbol '2'"),
        (build.posterior(build.hypotheses([build.coin(0)] * 2, "1 1")), "the weights sum to 2"),
        ({**build.segment("", ""), "gates": []}, "the nearest is 'gate'"),
        ({"op": "expectations", "instance": {}}, "instance: "),
        ({}, "op: unknown operation"),
    ],
)
def test_an_invalid_request_is_told_why(request_, cause):
    reply = answer({"id": 7, **request_})
    assert (reply["id"], reply["error"]) == (7, "invalid")
    assert cause in reply["message"]


@pytest.mark.parametrize("identity", [0, "x", 1.5, None, [1, 2.5]])
def test_the_id_comes_back_as_it_was(identity):
    line = json.dumps({"id": identity, "op": "later"}).encode()
    assert json.loads(answer_line(line)) == {"id": identity, "unsupported": True}


def test_bare_decimals_are_read_exactly():
    line = b'{"id": 1, "op": "divergence", "p": [0.1, 0.2, 0.7], "q": [0.3, 0.3, 0.4]}'
    assert json.loads(answer_line(line))["result"]["tv"] == "3/10"


def test_numpy_integers_are_made_plain_in_requests_and_in_a_declared_answer(request):
    counts = np.array([1, 9])
    chances = [Fraction(count, counts.sum()) for count in counts]
    fields = {"prior": chances, "likelihoods": [[chance] * 40 for chance in chances]}
    reply = answer({"id": np.int64(3), "op": "weigh", **fields, "gate": np.zeros(40, int)})
    assert json.loads(json.dumps(reply)) == {
        "id": 3,
        "result": [f"{top}/{1 + 9**41}" for top in (1, 9**41)],
    }
    request.addfinalizer(lambda: OPERATIONS.pop("counts"))
    OPERATIONS.add(Operation("counts", {}, lambda: (counts[0], chances[1])))
    assert answer_line(b'{"id": 1, "op": "counts"}') == '{"id": 1, "result": [1, "9/10"]}'

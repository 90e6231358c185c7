import json
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

import uiai
from uiai import fast
from uiai.model.mixture import weigh as exact_weigh
from uiai.oracle import OPERATIONS, Operation, answer, as_chances
from uiai_properties.conformance import (
    FAULTS,
    Batched,
    Implementation,
    Tolerance,
    assert_answers,
    assert_matches,
    conform,
)
from uiai_properties.conformance.checks import all_checks, vectors_text
from uiai_properties.conformance.requests import building as build

pytest_plugins = ["pytester"]
VECTORS = [check for check in all_checks() if not check.is_family and check.question(0).size < 400]


def weighing(function):
    return SimpleNamespace(weigh=function)


def families(seed):
    return [check for check in all_checks(seed) if check.is_family]


def test_right_implementations_pass_on_many_seeds():
    """With one request of each short family; `benchmarks/oracle.py seeds` sends them all."""
    exact = Implementation(weighing(exact_weigh), number=Fraction)
    for seed in range(10):
        checks = [replace(check, count=1) for check in families(seed) if check.count >= 25]
        for subject in (fast, exact):
            report = conform(subject, checks=checks)
            assert report, f"seed {seed}: {report}"


def test_requests_depend_on_the_seed_alone():
    first, again, other = (
        [c.question(0).request for c in families(seed)[:3]] for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_failure_is_shrunk_and_placed_and_its_code_repeats_it():
    def late(prior, likelihoods, gate):
        return fast.weigh(prior, likelihoods, [own or k == 6 for k, own in enumerate(gate)])

    subject = weighing(late)
    [failure] = conform(subject, only=["weigh/any-3x40"]).failures
    assert (len(failure.request["gate"]), len(failure.request["prior"])) == (7, 2)
    assert (failure.position, failure.diagnosis) == (7, "")
    assert failure.mask.wrong == [7]
    assert failure.problem.startswith("result[0]: expected ")
    with pytest.raises(AssertionError, match="FAILS weigh"):
        exec(failure.code, {"subject": subject})
    exec(failure.code, {"subject": fast})


def test_two_faults_are_both_named():
    subject = SimpleNamespace(
        weigh=lambda prior, likelihoods, gate: fast.weigh(prior, likelihoods, [0] * len(gate)),
        divergence=lambda p, q: fast.divergence(q, p),
    )
    report = conform(subject, checks=VECTORS)
    assert {failure.fault for failure in report.failures} == {"own-evidence", "kl-reversed"}


THIRDS = build.weigh("1/3 2/3", ["1", "1"], "0")
LAW = build.action(build.posterior(build.hypotheses([build.coin("1e-30")])), build.rule())
INFINITE = build.divergence("1", "0")


def giving(request, result):
    return SimpleNamespace(**{request["op"]: lambda *_: result})


@pytest.mark.parametrize(
    ("request_", "result"),
    [
        (THIRDS, ["1/3", "4/6"]),
        (THIRDS, [1 / 3, "0.66666666666667"]),
        (LAW, {"tokens": {"0": 1, "1": 1e-30, "0 0": 0}, "halt": -1e-16}),
        (INFINITE, {"kl": "inf", "tv": 1}),
        (INFINITE, {"kl": "inf"}),
    ],
)
def test_right_answers_in_any_of_the_protocols_forms(request_, result):
    assert_answers(giving(request_, result), request_)


@pytest.mark.parametrize(
    ("request_", "result", "words"),
    [
        (THIRDS, [Fraction(1 / 3), "2/3"], "claims to be exact"),
        (THIRDS, [0.3333333, 0.6666667], "expected 1/3"),
        (THIRDS, [float("nan"), 2 / 3], 'got "nan"'),
        (THIRDS, [None, 2 / 3], "got null"),
        (THIRDS, ["1/0", 2 / 3], "not a number"),
        (THIRDS, [1 / 3], "expected 2 items"),
        (THIRDS, [1 / 3, 2 / 3, 0], "expected 2 items"),
        (THIRDS, {}, "expected an array"),
        (LAW, {"tokens": {"0": 1}, "halt": 0}, "got nothing"),
        (LAW, {"tokens": {"0": "1", "1": 1e-30}, "halt": 0}, "claims to be exact"),
        (LAW, {"tokens": {"0": 1, "1": 1e-30, "2": 1e-30}, "halt": 0}, "expected 0"),
        (INFINITE, {"kl": "inf", "TV": 1}, "unknown key 'TV'; the nearest is 'tv'"),
        (INFINITE, {}, "nothing to compare"),
        (INFINITE, {"kl": 1e308, "tv": 1}, "expected inf"),
        (INFINITE, {"kl": "Infinity", "tv": 1}, 'infinity is the string "inf"'),
        (INFINITE, {"kl": "inf", "tv": True}, "not a number"),
        (build.divergence("1/2", "1/2"), {"kl": -1e-30, "tv": 0}, "below 0"),
    ],
)
def test_wrong_answers(request_, result, words):
    with pytest.raises(AssertionError) as failure:
        assert_answers(giving(request_, result), request_)
    assert words in str(failure.value)


def test_quantities_left_out_are_skipped_and_none_run_is_no_pass():
    request = build.expectations(build.hypotheses([build.coin("1/2")]), 1, {"rho": "1/2"})
    only = ["expectations/perfect-agent"]
    report = conform(giving(request, {"agent_kl": 0}), only=only)
    assert (report.verdict, report.run, report.skipped) == ("passes", 1, 9)
    report = conform(giving(request, {}), only=only)
    assert (report.verdict, report.run, report.skipped) == ("inconclusive", 0, 10)
    assert not conform(object(), checks=VECTORS)


def test_expected_failures_are_strict():
    only, expect = ["weigh/agent-alone", "weigh/empty"], {"weigh/agent-alone": "we condition"}
    report = conform(FAULTS["own-evidence"].subject(), only=only, expect=expect)
    assert report and report.expected_failures == expect
    report = conform(fast, only=only, expect=expect)
    assert not report and report.unexpected_passes == expect
    with pytest.raises(uiai.InvalidInput, match="the nearest is 'weigh/empty'"):
        conform(fast, expect={"weigh/emty": "a typo"})
    with pytest.raises(uiai.InvalidInput, match="needs a reason"):
        conform(fast, expect={"weigh/empty": ""})


def test_an_exception_is_a_failure_with_its_traceback():
    [failure] = conform(weighing(lambda *_: 1 / 0), only=["weigh/empty"]).failures
    assert "ZeroDivisionError" in failure.error_output and failure.got is None


def test_the_assertion_reads_floats_exactly():
    fields = {"prior": np.full(10, 0.1), "likelihoods": np.eye(10) + 0.0, "gate": np.ones(10, bool)}
    assert_matches("weigh", np.full(10, 0.1), **fields)
    assert_matches("divergence", {"kl": 0.1053605156578263, "tv": Fraction(0.1)}, p=[0], q=[0.1])
    with pytest.raises(AssertionError, match="claims to be exact"):
        assert_matches("divergence", {"kl": 0.1053605156578263, "tv": "1/10"}, p=[0], q=[0.1])
    with pytest.raises(AssertionError, match="own symbols are counted as evidence"):
        assert_matches("weigh", [0.9, 0.1], prior=[0.5, 0.5], likelihoods=[[0.9], [0.1]], gate=[1])


def test_one_line_gives_a_named_test_for_each_check(pytester):
    pytester.makepyfile("""
        from uiai_properties.conformance import FAULTS, conformance_tests

        only = ["weigh/empty", "weigh/agent-alone", "weigh/gate-1111", "weigh/gate-0000"]
        expect = {"weigh/gate-1111": "known", "weigh/gate-0000": "stale"}
        test_faulty = conformance_tests(FAULTS["own-evidence"].subject(), only=only, expect=expect)
        test_idle = conformance_tests(object(), only=["weigh/empty"])
    """)
    outcome = pytester.runpytest_inprocess("-rf", "-p", "no:cacheprovider")
    outcome.assert_outcomes(passed=2, failed=3, xfailed=1, skipped=1)
    printed = outcome.stdout.str()
    assert "test_faulty[weigh/agent-alone]" in printed and "counted as evidence" in printed
    assert "test_idle[some-check-ran]" in printed


def test_the_report_is_strict_json_whatever_the_subject_gave():
    report = conform(giving(THIRDS, [float("nan"), "```"]), only=["weigh/empty"])
    files = report.files()
    assert json.loads(files["report.json"], parse_constant=pytest.fail)["verdict"] == "fails"
    assert "````text" in files["report.md"]


def test_a_subject_may_offer_part_of_an_operation():
    report = conform(SimpleNamespace(divergence=lambda p, q: {"kl": fast.divergence(p, q)["kl"]}))
    assert report and report.skips["divergence", "it leaves out tv"] == report.run > 100


def test_a_form_that_a_subject_does_not_read_is_skipped_unless_it_is_named():
    def posterior(alphabet, hypotheses, history):
        return [table["emit"]["1"] for table in hypotheses]

    subject = SimpleNamespace(posterior=posterior)
    assert conform(subject, only=["posterior/*dirichlet"]).run == 0
    assert "KeyError" in conform(subject, only=["posterior/dirichlet"]).failures[0].error_output


def test_an_operation_is_added_by_one_declaration(request):
    def pair(rng):
        return {key: [f"{rng.randint(0, 9)}/40" for _ in range(4)] for key in "pq"}

    request.addfinalizer(lambda: OPERATIONS.pop("overlap"))
    OPERATIONS.add(
        Operation(
            "overlap",
            {"p": as_chances, "q": as_chances},
            lambda p, q: sum(map(min, p, q), Fraction(0)),
            vectors=lambda: [("apart", "", {"p": ["1/1", "0/1"], "q": ["0/1", "1/1"]})],
            families={"any-small": (np.int64(20), pair)},
            axes={"p": "V", "q": "V"},
        )
    )
    assert answer({"id": 1, "op": "overlap", "p": ["1/2"], "q": ["1/3"]})["result"] == "1/3"
    assert '"id":"overlap/apart"' in vectors_text()
    assert conform(SimpleNamespace(overlap=lambda p, q: np.minimum(p, q).sum())).run == 21
    [failure] = conform(SimpleNamespace(overlap=np.dot)).failures
    assert len(failure.request["p"]) == 1
    assert_matches("overlap", 0.25, p=[0.5], q=[0.25])


def test_declared_vectors_are_drawn_during_each_run(request):
    chances = ["1/2"]
    request.addfinalizer(lambda: OPERATIONS.pop("first"))
    OPERATIONS.add(
        Operation(
            "first",
            {"p": as_chances},
            lambda p: p[0],
            vectors=lambda: [("one", "", {"p": [*chances]})],
        )
    )
    subject = SimpleNamespace(first=lambda p: 0.5)
    before = conform(subject, seed=np.int64(1))
    chances[0] = "1/3"
    assert before and not conform(subject)
    assert json.loads(before.files()["report.json"])["seed"] == 1


class Empty:
    def weigh(self): ...


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: conform(fast, tolerance="float23"), "the nearest is 'float32'"),
        (lambda: conform(fast, tolerance=1e-6), "write Tolerance"),
        (lambda: conform(fast, seed="1"), "seed: expected an integer"),
        (lambda: conform(fast, only=[1.5]), "only: "),
        (lambda: conform(fast, expect=["weigh/empty"]), "expect: expected a table"),
        (lambda: conform(Empty), "give an instance"),
        (lambda: conform(fast.weigh), "the subject is a function"),
        (lambda: conform("node subject.js"), "a list of words"),
        (lambda: Implementation(fast, number="float"), "number: expected a function"),
        (lambda: Batched(fast, dtype="int8"), "dtype: unknown preset"),
        (lambda: Tolerance(rtol="1e-4"), "rtol must be"),
        (lambda: Tolerance(bits=0), "bits must be"),
        (lambda: assert_matches("wiegh", []), "the nearest is 'weigh'"),
        (lambda: assert_matches("divergence", {}, p=[1]), "the key 'q' is missing"),
        (lambda: assert_answers(fast, "weigh"), "a request is a dict"),
        (lambda: Operation("x", ["p"], len), "fields: expected a table"),
    ],
)
def test_a_slip_is_refused_at_the_call(call, words):
    with pytest.raises(uiai.InvalidInput, match=words):
        call()

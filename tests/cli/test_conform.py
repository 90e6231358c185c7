import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="programs are run on POSIX only")

SUBJECTS = Path(__file__).parents[2] / "examples" / "subjects"
UIAI = [sys.executable, "-c", "from uiai_cli.main import main; main()"]
ENTROPY = [sys.executable, SUBJECTS / "scipy_entropy.py"]


def python(code):
    return [sys.executable, "-c", f"import json, os, sys, time\n{code}"]


def replying(fields):
    reply = f"{{'id': json.loads(line)['id'], **{fields}}}"
    return python(f"for line in sys.stdin: print(json.dumps({reply}), flush=True)")


def report(uiai, command, *options):
    done = uiai("conform", "--json", *options, "--", *command)
    document = json.loads(done.out, parse_constant=pytest.fail)
    assert done.status == {"passes": 0, "fails": 1, "inconclusive": 3}[document["verdict"]]
    return document


@pytest.mark.slow
def test_the_oracle_passes_with_nothing_skipped(uiai):
    document = report(uiai, [*UIAI, "oracle"])
    assert (document["verdict"], document["skipped"], document["failures"]) == ("passes", 0, [])


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
@pytest.mark.slow
def test_the_javascript_subject_passes(uiai):
    document = report(uiai, ["node", SUBJECTS / "subject.js"], "--seed", 1)
    assert document["verdict"] == "passes" and document["run"] > 700


def test_scipy_rel_entr_passes(uiai):
    pytest.importorskip("scipy")
    done = uiai(
        "conform",
        "--only",
        "divergence",
        "--only",
        "segment",
        "--",
        sys.executable,
        SUBJECTS / "scipy_rel_entr.py",
    )
    assert done.status == 0 and "skipped (unsupported)" in done.out


@pytest.mark.slow
def test_scipy_entropy_is_caught_and_its_failures_replay(uiai, tmp_path):
    pytest.importorskip("scipy")
    failure = report(uiai, ENTROPY, "--only", "divergence", "--out", tmp_path)["failures"][0]
    assert failure["diagnosis"] == "matches: missing mass is renormalised away"
    assert failure["diagnosis"] in (tmp_path / "report.md").read_text()
    pasted = subprocess.run(failure["code"], shell=True, capture_output=True, check=True)
    assert json.loads(pasted.stdout)["result"] == failure["got"]
    replay = "--replay", tmp_path / "failures.json"
    assert report(uiai, ENTROPY, *replay)["verdict"] == "fails"
    assert report(uiai, [*UIAI, "oracle"], *replay)["verdict"] == "passes"


def test_tolerances_and_expected_failures(uiai, tmp_path):
    rough, only = replying({"result": [0.500001, 0.499999]}), ("--only", "weigh/empty")
    assert report(uiai, rough, *only)["verdict"] == "fails"
    for loose in (["--rtol", 1e-5], ["--atol", 1e-5], ["--preset", "float32"]):
        assert report(uiai, rough, *only, *loose)["verdict"] == "passes"
    (tmp_path / "known.toml").write_text('"weigh/empty" = "six digits"')
    assert report(uiai, rough, *only, "--expect", tmp_path / "known.toml")["verdict"] == "passes"


def test_an_answer_that_is_not_close_is_inconclusive_under_any_tolerance(uiai):
    rough, only = replying({"result": [0.55, 0.45]}), ("--only", "weigh/empty")
    for loose in (["--rtol", 0.5], ["--atol", 0.5]):
        assert report(uiai, rough, *only, *loose)["verdict"] == "inconclusive"


def test_a_stated_domain_is_kept_to_and_reported(uiai):
    options = "--only", "score/[!a]*", "--domain", "finite", "--domain", "tokens=2"
    document = report(uiai, [*UIAI, "oracle"], *options)
    assert document["left_out"] == ["numbers that are not finite", "more than 2 tokens"]
    assert document["operations"]["score"] == {"run": 1, "skipped": {"outside the domain": 4}}


def test_supporting_nothing_is_inconclusive(uiai):
    document = report(uiai, replying({"unsupported": True}), "--only", "segment", "--only", "score")
    assert (document["verdict"], document["run"]) == ("inconclusive", 0) and document[
        "skipped"
    ] > 100


SIX = """
from uiai.oracle import answer
for line in sys.stdin:
    request = json.loads(line)
    known = request["op"] in ("divergence", "segment", "weigh", "posterior", "action")
    print(json.dumps(answer(request) if known else {"id": request["id"], **%s}), flush=True)
"""


@pytest.mark.slow
def test_a_program_that_cannot_decline_a_later_operation_still_passes(uiai):
    only = "--only", "segment/empty", "--only", "score"
    document = report(uiai, python(SIX % {"error": "invalid"}), *only)
    assert (document["verdict"], document["run"]) == ("passes", 1)
    declining = "({'error': 'invalid'} if request['op'] == 'score' else {'unsupported': True})"
    assert report(uiai, python(SIX % declining), *only)["verdict"] == "fails"


def test_vectors_that_the_first_release_wrote_still_run(uiai):
    stored = Path(__file__).parents[1] / "data" / "vectors-0.1.json"
    document = report(uiai, [*UIAI, "oracle"], "--replay", stored)
    assert (document["verdict"], document["skipped"]) == ("passes", 0)


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("sys.exit(3)", "crashed with status 3"),
        ("os.kill(os.getpid(), 9)", "signal 9"),
        ("print('hello')", "printed 'hello'"),
        ("print('[' * 500 + ']' * 500)", "not a reply"),
        ("""print('{"id": 0, "result": []}')""", "replied with the id 0"),
        ("while True: sys.stdout.write('x' * 99999)", "flooded"),
        ("time.sleep(99)", "timed out"),
        ("while True: print('last words' * 999, file=sys.stderr); time.sleep(0.01)", "timed out"),
    ],
)
def test_a_subject_that_breaks_down_is_reported(uiai, code, words):
    command = python(f"print('last words', file=sys.stderr, flush=True)\n{code}")
    timeout = 3 if words == "timed out" else 20
    [failure] = report(uiai, command, "--timeout", timeout, "--only", "divergence")["failures"]
    assert words in failure["problem"] and "last words" in failure["error_output"]


def holding(fifo):
    """A subject and its child that hang, and hold a FIFO open for as long as either lives."""
    return python(f"os.write(os.open({str(fifo)!r}, os.O_WRONLY), b'!'); os.fork(); time.sleep(40)")


@pytest.mark.parametrize("terminated", [False, True])
def test_no_process_is_left_behind(tmp_path, terminated):
    import select

    os.mkfifo(fifo := tmp_path / "alive")
    command = [*UIAI, "conform", "--timeout", "30" if terminated else "1.5", "--", *holding(fifo)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run, fifo.open("rb", 0) as alive:
        assert alive.read(1) == b"!"
        if terminated:
            run.terminate()
        assert run.wait() == (143 if terminated else 1)
        assert select.select([alive], [], [], 10)[0] and alive.read(1) == b""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "cannot start"),
        (["--rtol", "nan"], "rtol must be"),
        (["--preset", "float8"], "unknown preset"),
        (["--domain", "padding=up"], "padding: unknown place"),
        (["--only", "wiegh"], "the nearest is 'weigh'"),
        (["--replay", "no-such-file"], "cannot read it"),
    ],
)
def test_bad_input(uiai, options, cause):
    done = uiai("conform", *options, "--", "no-such-program")
    assert (done.status, done.out) == (2, "") and cause in done.err

"""Exit statuses, signals, pipes and full disks, on real processes."""

import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from uiai.errors import InternalError, Undecidable
from uiai_cli.commands import check

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc and /dev/full")
slow = pytest.mark.slow

COINS = Path(__file__).parents[2] / "examples/biased-coins.toml"
CHECK = "check", COINS, "--digits", "5"
ENDLESS = "refute", "universal-bound", "--exhaustive", "--slots", "4", "--denominator", "6"
UIAI = sys.executable, "-m", "uiai_cli"
BUFFERED = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}


@contextmanager
def started(*words, program=UIAI, **options):
    """In a session of its own, as from a shell. Whatever is left of it is ended afterwards."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": BUFFERED, **options}
    options.setdefault("preexec_fn", lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    command = [*program, *map(str, words)]
    with subprocess.Popen(command, start_new_session=True, text=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def ended(process, seconds=60):
    """The status, the output and the complaints. It waits for all that hold the pipes."""
    out, err = process.communicate(timeout=seconds)
    complaints = [line for line in (err or "").splitlines() if not line[:1].isdigit()]
    return process.returncode, out, complaints


def outcome(*words, **options):
    with started(*words, **options) as process:
        return ended(process)


def in_place_of_check(body):
    """A program that runs these lines as a command."""
    script = (
        "import sys, time, types\nfrom uiai_cli.main import main\n"
        "def check():\n" + "".join(f"    {line}\n" for line in body.splitlines()) + "\n"
        "sys.modules['uiai_cli.commands.check'] = types.SimpleNamespace(check=check)\nmain()"
    )
    return sys.executable, "-c", script, "check"


def eventually(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def pool_of(process, seconds):
    """The two workers, once each has had so many seconds of the processor."""

    def find():
        pool = []
        for entry in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                stat = (entry / "stat").read_text().rpartition(")")[2].split()
                busy = int(stat[1]) == process.pid and int(stat[11]) >= 100 * seconds
                if busy and "spawn_main" in (entry / "cmdline").read_text():
                    pool.append(int(entry.name))
        return len(pool) == 2 and pool

    return eventually(find)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.fixture
def full_disk():
    with Path("/dev/full").open("w") as device:
        yield device


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (KeyError("lost"), 4, "internal error: KeyError('lost') at test_processes.py"),
        (InternalError("chances sum\nto 0"), 4, "internal error: chances sum to 0"),
        (MemoryError(), 4, "out of memory"),
        (BrokenPipeError(32, "Broken pipe"), 4, "Broken pipe"),
        (EOFError(), 4, "internal error"),
        (SystemExit(1), 4, "internal error"),
        (SystemExit("farewell"), 4, "farewell"),
        (Undecidable("a tie"), 3, "a tie"),
    ],
)
def test_a_crash_is_no_refutation(uiai, monkeypatch, error, status, words):
    def crash():
        raise error

    monkeypatch.setattr(check, "check", crash)
    result = uiai("check")
    assert (result.status, result.out) == (status, "")
    assert words in result.err.splitlines()[-1]
    assert "Traceback" not in result.err


@pytest.mark.parametrize("package", ["flint", "click"])
def test_a_broken_installation_is_no_refutation(tmp_path, package):
    (tmp_path / f"{package}.py").write_text("raise ImportError('no such symbol')")
    status, _, (line,) = outcome(*CHECK, cwd=tmp_path)
    assert status == 4
    assert "no such symbol" in line


@pytest.mark.parametrize("words", [CHECK, pytest.param(["--help"], marks=slow)])
def test_a_full_disk_under_the_output(full_disk, words):
    status, _, (line,) = outcome(*words, stdout=full_disk)
    assert status == 4
    assert "No space left" in line


def test_a_full_disk_under_the_complaints_changes_no_status(full_disk):
    assert outcome("check", "missing.toml", stderr=full_disk)[0] == 2


@slow
def test_a_full_disk_under_the_report_still_prints_the_result(tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    folder = tmp_path / "report"
    environment = BUFFERED | {"PYTHONDONTWRITEBYTECODE": "1", "MPLCONFIGDIR": str(tmp_path)}
    status, out, lines = outcome(*CHECK, "--out", folder, preexec_fn=limit, env=environment)
    assert (status, lines[-1]) == (4, f"uiai: {folder}: File too large")
    assert "agent_kl" in out
    assert not list(folder.iterdir())


@pytest.mark.parametrize("words", [CHECK, pytest.param(["--help"], marks=slow)])
def test_a_closed_pipe_is_quiet(closed_pipe, words):
    assert outcome(*words, stdout=closed_pipe) == (141, None, [])


def test_a_closed_pipe_is_known_without_poll(closed_pipe):
    program = in_place_of_check("import select, uiai_cli.terminal as t\ndel select.poll\nt.say()")
    assert outcome(program=program, stdout=closed_pipe) == (141, None, [])


def test_the_oracle_stops_at_a_closed_pipe(closed_pipe):
    with started("oracle", stdin=subprocess.PIPE, stdout=closed_pipe) as process:
        print("{}", file=process.stdin, flush=True)
        assert process.wait(60) == 141
        assert not process.stderr.read()


@slow
def test_a_closed_pipe_does_not_cost_the_report(tmp_path, closed_pipe):
    assert outcome(*CHECK, "--out", tmp_path, stdout=closed_pipe, stderr=closed_pipe)[0] == 141
    assert json.loads((tmp_path / "report.json").read_text())


def test_a_narrow_encoding_changes_no_status():
    status, out, lines = outcome(*CHECK, env=BUFFERED | {"PYTHONIOENCODING": "ascii"})
    assert (status, lines) == (0, [])
    assert "agent_kl" in out


STUBBORN = {
    "a destructor": "class Slow:\n  def __del__(self): print(flush=True); time.sleep(99)\n"
    "Slow(); time.sleep(99)",
    "a library that makes it an error": "try: print(flush=True); time.sleep(99)\n"
    "except BaseException: raise ValueError",
    "a library that swallows it": "try: print(flush=True); time.sleep(99)\n"
    "except BaseException: pass",
    "one long call": "import hashlib\nprint(flush=True)\n"
    "hashlib.pbkdf2_hmac('sha256', b'', b'', 2**31 - 1)",
}


@pytest.mark.parametrize("place", STUBBORN)
@pytest.mark.parametrize("ending", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=slow)])
def test_a_signal_ends_a_command_wherever_it_lands(place, ending):
    with started(program=in_place_of_check(STUBBORN[place])) as process:
        process.stdout.readline()
        time.sleep(0.1)
        process.send_signal(ending)
        assert ended(process, 20) == (128 + ending, "", [])


def test_a_hangup_that_was_ignored_stays_ignored():
    program = in_place_of_check("import signal\nsignal.raise_signal(signal.SIGHUP)")
    assert outcome(program=["nohup", *program], stdin=subprocess.DEVNULL)[0] == 0


@slow
@pytest.mark.parametrize("delay", [0, 0.3, 0.7])
def test_ctrl_c_in_a_proof_gives_no_verdict(delay):
    with started("prove") as process:
        eventually(lambda: "libz3" in Path(f"/proc/{process.pid}/maps").read_text())
        time.sleep(delay)
        process.send_signal(signal.SIGINT)
        assert ended(process) == (130, "", [])


@slow
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_worker_outlives_the_command(ending):
    with started(*ENDLESS, "--jobs", "2") as process:
        pool_of(process, seconds=1)
        process.send_signal(ending)
        status, out, lines = ended(process, 20)
        assert (status, out, lines) == (128 + ending, "", []) or status == -signal.SIGKILL


@slow
@pytest.mark.parametrize("seconds", [0.1, 1])
def test_ctrl_c_keeps_what_a_search_found(seconds):
    with started(*ENDLESS, "--jobs", "2", "--json") as process:
        pool_of(process, seconds=seconds)
        os.killpg(process.pid, signal.SIGINT)
        status, out, lines = ended(process, 20)
    assert (status, lines) == (130, [])
    assert json.loads(out)["interrupted"]


@slow
@pytest.mark.parametrize("words", [ENDLESS, ("refute", "universal-bound", "--effort", "50")])
def test_a_dead_worker_is_no_refutation(words):
    with started(*words, "--jobs", "2") as process:
        os.kill(pool_of(process, seconds=1)[0], signal.SIGKILL)
        status, out, (line,) = ended(process, 20)
    assert (status, out) == (4, "")
    assert "a worker died" in line


@slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_program_under_test_and_its_children(tmp_path, ending):
    note = tmp_path / "pid"
    subject = "sh", "-c", f"sleep 99 & echo $! > {note}; wait"
    with started("conform", "--", *subject) as process:
        stat = Path(f"/proc/{int(eventually(lambda: note.exists() and note.read_text()))}/stat")
        process.send_signal(ending)
        assert ended(process, 20) == (128 + ending, "", [])
    eventually(lambda: not stat.exists() or stat.read_text().split()[2] == "Z")


@slow
@pytest.mark.parametrize("victim", ["scheduler", "worker"])
def test_a_dead_cluster_is_no_refutation(tmp_path, victim):
    from distributed import Client

    dask, file = (sys.executable, "-m", "dask"), tmp_path / "scheduler.json"
    local = "--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", file
    local += "--dashboard-address", "127.0.0.1:0"
    quiet = {"program": dask, "stderr": subprocess.DEVNULL, "cwd": tmp_path}
    with (
        started("scheduler", "--port", "0", *local, **quiet) as scheduler,
        started("worker", "--no-nanny", *local, **quiet) as worker,
    ):
        with Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(1)
            address = client.scheduler.address
        with started(*ENDLESS, "--scheduler", address) as process:
            with Client(address) as client:
                eventually(lambda: any(client.processing().values()))
            {"scheduler": scheduler, "worker": worker}[victim].kill()
            status, out, (line,) = ended(process)
    assert (status, out) == (4, "")
    assert "lost its scheduler or its workers" in line


def on_a_terminal(body, columns):
    ours, theirs = pty.openpty()
    environment = BUFFERED | {"COLUMNS": str(columns), "TERM": "xterm", "NO_COLOR": ""}
    program = in_place_of_check(f"from uiai_cli.terminal import progress, say_table\n{body}")
    assert outcome(program=program, stdout=theirs, stderr=theirs, env=environment)[0] == 0
    os.close(theirs)
    with os.fdopen(ours, "rb", buffering=0) as screen:
        return screen.read(10_000).decode()


def test_a_terminal_gets_progress_that_goes_and_a_table_that_fits():
    body = (
        "with progress('first') as update: update('then\\x1b'); time.sleep(1)\n"
        "say_table(['claim', 'verdict'], [['猫', 'fails, and that for a long reason']])"
    )
    progress, _, table = on_a_terminal(body, 24).rpartition("\r\x1b[K\r")
    assert "0:00 then\\x1b" in progress
    assert table.splitlines() == [
        "claim  verdict",
        "─" * 24,
        "\x1b[31m猫     fails, and that",
        "       for a long reason\x1b[0m",
    ]


@slow
def test_a_log_gets_progress_after_some_seconds():
    body = "from uiai_cli.terminal import progress\nwith progress('waiting'): time.sleep(99)"
    with started(program=in_place_of_check(body)) as process:
        assert process.stderr.readline().split()[1:] == ["waiting"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "Commands:"),
        (["chek"], "No such command"),
        (["check"], "FILE..."),
        ([*CHECK, "--digit", "3"], "--digits"),
        ([*CHECK, "--histories", "0"], "not in the range"),
        (["mask", "chats.jsonl"], "--tokenizer"),
    ],
)
def test_a_slip_on_the_command_line_is_bad_input(uiai, words, cause):
    result = uiai(*words)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_an_empty_folder_name_is_not_the_present_folder(tmp_path):
    status, _, complaints = outcome(*CHECK, "--out", "", cwd=tmp_path)
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "the path is empty" in "\n".join(complaints)


def test_help_has_its_short_form():
    status, out, _ = outcome("check", "-h")
    assert (status, "--digits" in out) == (0, True)

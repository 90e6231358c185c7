"""A program that speaks the protocol on its standard input and output. POSIX only."""

import json
import os
import selectors
import shlex
import signal
import subprocess
import weakref
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

from uiai.errors import InvalidInput, UiaiError, quoted
from uiai.files.reading import parse
from uiai.oracle.data import Reply, Request, levels, written
from uiai_properties.conformance.question import Question
from uiai_properties.conformance.subjects.base import Breakdown, Subject, shown
from uiai_properties.conformance.tolerance.presets import Tolerance

TIMEOUT = 20.0
REPLY_BYTES = 16 * 2**20
_KEPT_BYTES = 2000
_KEPT_LINES = 20
_NESTING = 21  # levels, with that of the innermost numbers


class Program(Subject):
    """Started at the first request, and again after a breakdown. `timeout` is for one reply."""

    is_program = True

    def __init__(self, command: Sequence[str | os.PathLike[str]], timeout: float = TIMEOUT) -> None:
        words = command if isinstance(command, list | tuple) else ()
        if not words or not all(isinstance(word, str | os.PathLike) for word in words):
            raise InvalidInput('a command is a list of words, such as ["node", "subject.js"]')
        if not isinstance(timeout, int | float) or not timeout > 0:
            raise InvalidInput(f"timeout must be above 0, not {quoted(timeout)}")
        self.command, self.timeout = [os.fspath(word) for word in command], timeout
        self._process: _Process | None = None
        self._asked = 0

    def ask(self, question: Question) -> Reply:
        return self.send(question.request)

    def send(self, request: Request) -> Reply:
        self._asked += 1
        self._process = process = self._process or _Process(self.command)
        try:
            line = process.exchange(_line(self._asked, request), self.timeout)
            return _reply(line, self._asked)
        except Breakdown as breakdown:
            breakdown.output = process.last_errors()
            self._process = None
            process.kill()
            raise

    def code(self, request: Request, tolerance: Tolerance | None) -> str:
        line = shlex.quote(_line(1, request))
        return f"printf '%s\\n' {line} | {shlex.join(self.command)}"

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.finish()


def _line(identity: int, request: Request) -> str:
    return json.dumps({"id": identity, **request}, default=written)


def _reply(line: bytes, identity: int) -> Reply:
    text = line.decode(errors="replace")
    try:
        reply = parse(text, "json")
    except UiaiError as error:
        raise Breakdown(
            f"printed {quoted(text)} ({error}); anything but replies belongs on standard error"
        ) from None
    if not isinstance(reply, dict) or len(list(levels(reply))) > _NESTING:
        raise Breakdown(f"printed {quoted(text)}, which is not a reply")
    got = reply.get("id")
    if isinstance(got, bool) or repr(got) not in (f"{identity}", f"{identity}.0"):
        raise Breakdown(f"replied with the id {shown(got)} to the request with the id {identity}")
    # Typed languages write their absent fields as null or false.
    parts = {key: reply[key] for key in ("result", "error") if reply.get(key) is not None}
    if reply.get("unsupported") is True:
        parts["unsupported"] = True
    if len(parts) != 1:
        raise Breakdown(
            f'replied {shown(reply)}, but a reply has one of "result", "error" and "unsupported"'
        )
    return parts


class _Process:
    """It leads a process group of its own, so that what it starts is ended with it."""

    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._child = child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
            )
        except OSError as error:
            raise InvalidInput(f"cannot start {quoted(command[0])}: {error.strerror}") from None
        self.kill = weakref.finalize(self, _kill, child)
        assert child.stdin and child.stdout and child.stderr
        self._input, self._output, self._errors = child.stdin, child.stdout, child.stderr
        self._selector = selectors.PollSelector()
        for stream in (self._input, self._output, self._errors):
            os.set_blocking(stream.fileno(), False)
        self._selector.register(self._output, selectors.EVENT_READ)
        self._selector.register(self._errors, selectors.EVENT_READ)
        self._unsent, self._received, self._error_tail = memoryview(b""), bytearray(), b""

    def exchange(self, request: str, timeout: float) -> bytes:
        if not self._unsent:
            self._selector.register(self._input, selectors.EVENT_WRITE)
        self._unsent = memoryview(bytes(self._unsent) + request.encode() + b"\n")
        deadline, searched = monotonic() + timeout, 0
        while (end := self._received.find(b"\n", searched)) < 0:
            searched = len(self._received)
            if searched > REPLY_BYTES:
                raise Breakdown(
                    f"flooded its output: over {REPLY_BYTES // 2**20} MiB with no line break",
                    stuck=True,
                )
            status = self._child.poll()
            self._pump(0.05 if status is None else 0)
            if status is not None and len(self._received) == searched:
                raise Breakdown(f"{_ending(status)} before it replied{self._unfinished()}")
            if monotonic() > deadline:
                raise Breakdown(
                    f"timed out: no reply in {timeout:g} s{self._unfinished()}; "
                    "end each reply with a line break and flush it, or raise the timeout",
                    stuck=True,
                )
        line = bytes(self._received[:end])
        del self._received[: end + 1]
        return line

    def _pump(self, seconds: float) -> None:
        """Serve all three pipes at once, so that none can fill up and block the others."""
        for key, _ in self._selector.select(seconds):
            if key.fileobj is self._input:
                try:
                    self._unsent = self._unsent[self._input.write(self._unsent) or 0 :]
                except BrokenPipeError:
                    self._unsent = memoryview(b"")
                more = bool(self._unsent)
            else:
                more = bool(chunk := os.read(key.fd, 2**16))
                if key.fileobj is self._output:
                    self._received += chunk
                else:
                    self._error_tail = (self._error_tail + chunk)[-_KEPT_BYTES:]
            if not more:
                self._selector.unregister(key.fileobj)

    def _unfinished(self) -> str:
        text = self._received[:1000].decode(errors="replace")
        return f", after printing {quoted(text)}" if text else ""

    def last_errors(self) -> str:
        self._pump(0)
        return "\n".join(self._error_tail.decode(errors="replace").splitlines()[-_KEPT_LINES:])

    def finish(self) -> None:
        """Give it a moment to leave at the end of its input."""
        try:
            self._input.close()
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(1)
        finally:
            self.kill()


def _kill(child: subprocess.Popen[bytes]) -> None:
    with child, suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)


def _ending(status: int) -> str:
    if status < 0:
        return f"crashed on signal {-status} ({signal.strsignal(-status)})"
    return f"{'crashed' if status else 'exited'} with status {status}"

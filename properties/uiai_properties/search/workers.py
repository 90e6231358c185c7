"""Where the units of a search run: here, on this machine's cores, or on a Dask cluster."""

import gc
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib.metadata import version
from itertools import islice
from multiprocessing import active_children, get_context, parent_process
from pathlib import Path
from threading import Event, Thread
from time import monotonic
from typing import Any, TypeVar

from uiai.errors import InvalidInput

Value = TypeVar("Value")

_AHEAD = 128
_PATIENCE = 10
"""Seconds for a scheduler to answer, and for a cluster with no worker to get one."""


@contextmanager
def workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[Executor | None]:
    """An executor for `refute`, or None for this process alone. Leaving it stops the work."""
    if scheduler:
        with _cluster(scheduler) as executor:
            yield executor
    elif jobs > 1:
        with _Processes(jobs) as executor:
            yield executor
    else:
        yield None


def default_jobs() -> int:
    """One for each core, up to 10, in our own command.

    A user's script gets one, since new processes would lack what it has declared.
    """
    program = Path(sys.argv[0])
    is_ours = program.stem == "uiai" or program.parent.name == "uiai_cli"
    return min(os.cpu_count() or 1, 10) if is_ours else 1


@cache
def versions() -> dict[str, str]:
    """Of all that the course of a search depends on, besides its options."""
    libraries = {name: version(name) for name in ("uiai", "numpy", "python-flint")}
    return {"python": f"{sys.version_info.major}.{sys.version_info.minor}", **libraries}


def _with_versions(wanted: dict[str, str], task: Callable[[], Value]) -> Value:
    for name, found in versions().items():
        if found != wanted[name]:
            raise InvalidInput(
                f"a worker has {name} {found}, and this process has {wanted[name]}; install the "
                "same on both, or one seed could give two results"
            )
    return task()


def in_order(
    tasks: Iterable[Callable[[], Value]], executor: Executor | None
) -> Generator[Value, None, None]:
    """Results in the order of the tasks, so that how they are spread changes nothing.

    Workers run ahead. Without them, a task is run when its result is asked for.
    """
    if executor is None:
        yield from (task() for task in tasks)
        return
    waiting = (partial(_with_versions, versions(), task) for task in tasks)
    running: deque[Future[Value]] = deque()
    try:
        running.extend(map(executor.submit, islice(waiting, _AHEAD)))
        while running:
            yield running.popleft().result()
            running.extend(map(executor.submit, islice(waiting, 1)))
    except BrokenExecutor:
        running.clear()  # the executor is failing them, and would trip over a cancelled one
        raise ChildProcessError("a worker died; was it killed, or out of memory?") from None
    finally:
        for future in running:
            future.cancel()


class _Processes(ProcessPoolExecutor):
    """They leave Ctrl-C to the parent, which keeps what was found, and they never outlive it."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs, get_context("spawn"), _start_worker)
        self._strangers = set(active_children())

    def submit(self, task: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Future[Value]:
        if sys.platform == "win32":
            return super().submit(task, *args, **kwargs)
        # A worker that starts here inherits the mask, which covers it while it loads its code.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return super().submit(task, *args, **kwargs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def __exit__(self, *_: object) -> None:
        children = set(active_children()) - self._strangers
        self.shutdown(wait=False, cancel_futures=True)
        for child in children:
            child.kill()
        for child in children:
            child.join()


def _start_worker() -> None:
    def follow_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(0)

    gc.set_threshold(200_000)  # as in the command itself
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=follow_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise InvalidInput("a scheduler needs Dask: install uiai with its `dask` extra") from None
    try:
        client: Any = Client(address, timeout=_PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot reach a Dask scheduler at {address}: {error}") from None
    done = Event()
    with silence_logging_cmgr(100), client:
        Thread(target=_close_when_deserted, args=(client, done), daemon=True).start()
        try:
            yield client.get_executor(pure=False)
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError | KilledWorker):
                raise
            lost = f"the Dask cluster at {address} lost its scheduler or its workers"
            raise ConnectionError(lost) from error
        finally:
            done.set()


def _close_when_deserted(client: Any, done: Event) -> None:
    """Dask would wait for ever for a worker. Closing the client cancels what it waits for."""
    seen = monotonic()
    while not done.wait(1) and monotonic() - seen < _PATIENCE:
        with suppress(Exception):  # a scheduler that is gone has no workers either
            if client.nthreads():
                seen = monotonic()
    if not done.is_set():
        client.close()

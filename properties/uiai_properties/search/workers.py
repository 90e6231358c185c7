"""Where the units of a search run: here, on this machine's cores, or on a Dask cluster."""

import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from itertools import islice
from multiprocessing import get_context
from typing import TypeVar

from uiai import InvalidInput

Result = TypeVar("Result")

_AHEAD = 128


@contextmanager
def workers(jobs: int = 1, scheduler: str | None = None) -> Iterator[Executor | None]:
    """An executor for `refute`, or None for this process alone."""
    if scheduler:
        with _cluster(scheduler) as executor:
            yield executor
    elif jobs > 1:
        # Ctrl-C is for the parent, which keeps what was found.
        deaf = (signal.SIGINT, signal.SIG_IGN)
        pool = ProcessPoolExecutor(jobs, get_context("spawn"), signal.signal, deaf)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
    else:
        yield None


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InvalidInput("a scheduler needs Dask: install uiai with its `dask` extra") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]


def in_order(
    tasks: Iterable[Callable[[], Result]], executor: Executor | None
) -> Generator[Result, None, None]:
    """Results in the order of the tasks, so that how they are spread changes nothing."""
    if executor is None:
        yield from (task() for task in tasks)
        return
    waiting = iter(tasks)
    running: deque[Future[Result]] = deque()
    try:
        while True:
            running.extend(executor.submit(task) for task in islice(waiting, _AHEAD - len(running)))
            if not running:
                return
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()

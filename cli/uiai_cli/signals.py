"""A signal ends a command at once, and lets it end the programs that it started."""

import os
import signal
import socket
import sys
import time
from threading import Thread, Timer
from typing import NoReturn

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_PATIENCE = 1.0  # seconds

received: list[int] = []
"""The signals so far. A library may swallow the exception that one raises, but not this record."""


class Stopped(BaseException):
    """Unlike KeyboardInterrupt, nothing catches this to keep a partial result."""


def listen() -> None:
    for ending in _ENDINGS:
        if signal.getsignal(ending) != signal.SIG_IGN:  # as under nohup
            signal.signal(ending, _unwind)
    sys.unraisablehook = _send_again
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.fileno())
    Thread(target=_watch, args=(reader, writer), daemon=True).start()


def _unwind(number: int, _frame: object) -> NoReturn:
    received.append(number)
    raise KeyboardInterrupt if number == signal.SIGINT else Stopped


def _send_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that is raised in a destructor, where z3 spends much time."""
    if not received:
        sys.__unraisablehook__(lost)
    elif isinstance(lost.exc_value, KeyboardInterrupt | Stopped):
        again = Timer(0.01, os.kill, (os.getpid(), received[-1]))
        again.daemon = True
        again.start()


def _watch(reader: socket.socket, _writer: socket.socket) -> None:
    """Python runs a handler only between its own steps, and one call to a solver can be long."""
    while (number := reader.recv(1)[0]) not in _ENDINGS:
        pass
    time.sleep(_PATIENCE)
    if not received:
        os._exit(128 + number)

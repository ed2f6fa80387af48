"""Lets Ctrl-C stop the main thread's calls.

Python runs a signal's handler only once the main thread is back from C, but writes the signal's
number to the wake-up descriptor at once. A thread reads that and throws the calls' switches.
"""

from __future__ import annotations

import contextlib
import os
import select
import signal
import threading
from typing import Any

from ._handle import Pointer, call
from ._library import lib


class Watcher:
    def __init__(self) -> None:
        self.source, self.sink = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self.lock = threading.RLock()
        self.switches: tuple[Pointer, ...] = ()  # several when a callback makes a call
        self.displaced = -1  # an event loop's descriptor, which must miss no signal
        self.stale = False
        threading.Thread(target=self.watch, name="fpindex-interrupt", daemon=True).start()

    def watch(self) -> None:
        waiting = select.poll()
        waiting.register(self.source, select.POLLIN)
        while waiting.poll()[0][1] == select.POLLIN:
            self.drain()

    def drain(self) -> None:
        with self.lock:
            try:
                numbers = os.read(self.source, 4096)
            except BlockingIOError:
                return
            if signal.SIGINT in numbers and interrupts():
                for switch in self.switches:
                    lib.cancellation_request(switch)
            if self.displaced != -1:
                with contextlib.suppress(OSError):
                    os.write(self.displaced, numbers)

    def call(self, switch: Pointer, function: Any, arguments: tuple[Any, ...]) -> None:
        outer = self.switches
        if self.stale and not outer:
            self.drain()  # or an earlier call's signal would stop this one
        try:
            self.switches, self.stale = (*outer, switch), True
            if not outer and (displaced := signal.set_wakeup_fd(self.sink)) != self.sink:
                self.displaced = displaced
            call(function, *arguments)
        finally:
            self.switches = outer
            if not outer:
                signal.set_wakeup_fd(self.displaced)
                if self.displaced != -1:
                    self.give_back()
        self.stale = bool(outer)

    def give_back(self) -> None:
        with self.lock:
            self.drain()
            self.displaced = -1


_watcher: Watcher | None = None


def interrupts() -> bool:
    """Whether Ctrl-C raises KeyboardInterrupt. Another handler may want a call to go on."""
    return signal.getsignal(signal.SIGINT) is signal.default_int_handler


def on_main_thread() -> bool:
    return threading.get_ident() == threading.main_thread().ident


def call_interruptibly(switch: Pointer, function: Any, arguments: tuple[Any, ...]) -> None:
    global _watcher
    if not on_main_thread():
        call(function, *arguments)
        return
    if _watcher is None:
        _watcher = Watcher()
    _watcher.call(switch, function, arguments)


def _after_fork() -> None:
    global _watcher
    inherited, _watcher = _watcher, None
    if inherited:
        if inherited.switches:
            signal.set_wakeup_fd(inherited.displaced)
        os.close(inherited.source)
        os.close(inherited.sink)


os.register_at_fork(after_in_child=_after_fork)

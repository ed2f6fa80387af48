"""What surrounds a long call: its callbacks, its cancellation and Ctrl-C."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Generator, Mapping
from ctypes import c_char_p, c_double, c_int32, c_size_t
from typing import Any, Callable

import numpy as np
from numpy.typing import NDArray

from ._convert import copied
from ._handle import Pointer, create
from ._interrupt import call_interruptibly, interrupts, on_main_thread
from ._library import lib
from .constants import Effort
from .context import PLAIN
from .errors import ArgumentError, CancelledError
from .options import check_names, native
from .prints import Prints

# Addresses arrive as integers.
PROGRESS = ctypes.CFUNCTYPE(c_int32, c_size_t, c_char_p, c_double)
PREDICATE = ctypes.CFUNCTYPE(c_int32, *[c_size_t] * 6)
RESCORER = ctypes.CFUNCTYPE(c_int32, *[c_size_t] * 5)

IMMUTABLE = frozenset((int, float, str, bool, type(None), Effort))
MOST_SPARE = 64
_spare: dict[tuple[object, ...], Control] = {}


class Cancellation:
    """Stops the running and later calls that are given it. Any thread may request it."""

    def __init__(self) -> None:
        self._requested = False
        self._switches: dict[int, Pointer] = {}

    @property
    def requested(self) -> bool:
        return self._requested

    def request(self) -> None:
        self._requested = True
        for switch in self._switches.copy().values():
            lib.cancellation_request(switch)


class Bars:
    """Draws a bar for each stage."""

    def __init__(self) -> None:
        self.stage = ""
        self.bar: Any = None

    def __call__(self, stage: str, fraction: float) -> None:
        from tqdm.auto import tqdm  # slow to import

        if self.bar is None or stage != self.stage or fraction < self.bar.n:
            self.close()
            layout = "{l_bar}{bar}| {elapsed}<{remaining}"
            self.stage, self.bar = stage, tqdm(desc=stage, total=1, leave=False, bar_format=layout)
        self.bar.update(fraction - self.bar.n)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
            self.bar = None


def _report(progress: Any, stage: bytes, fraction: float) -> None:
    progress(stage.decode(), fraction)


def _answer(address: int, values: NDArray[Any], count: int, name: str) -> None:
    if values.shape != (count,):
        raise ArgumentError(f"the {name} must return {count} values, not shape {values.shape}")
    ctypes.memmove(address, values.tobytes(), values.nbytes)


def _filter(predicate: Any, count: int, ids: int, subjects: int, tags: int, keep: int) -> None:
    kept = predicate(*(copied(column, count, np.uint64) for column in (ids, subjects, tags)))
    _answer(keep, np.array(kept, np.bool_), count, "predicate")


def _rescore(rescorer: Any, probes: int, probe: int, candidates: int, scores: int) -> None:
    count = lib.prints_count(candidates)
    given = rescorer(Prints._copy(probes, [probe])[0], Prints._copy(candidates, range(count)))
    _answer(scores, np.array(given, np.float64), count, "rescorer")


def _serve(
    function: Callable[..., None], arity: int, switch: Pointer, failures: list[BaseException]
) -> Generator[int, Any, None]:
    """Receives a callback's arguments one by one, and keeps whatever it raises."""
    arguments: list[Any] = []
    try:
        while True:
            try:
                arguments.append((yield 0))
            except GeneratorExit:  # collected: a call here would lose a Ctrl-C
                return
            if len(arguments) == arity:
                function(*arguments[1:])
                arguments.clear()
    except BaseException as failure:
        failures.append(failure)
        lib.cancellation_request(switch)
    while True:
        yield 0


class Control:
    """The options of a call, or of a handle's calls. It must outlive the library's use of them."""

    key: tuple[object, ...] | None = None

    @staticmethod
    def once(values: Mapping[str, Any], allowed: type) -> Control:
        """For one quick call. Making a control takes as long, so those that went well are kept."""
        if not IMMUTABLE.issuperset(map(type, values.values())):
            return Control(values, allowed)
        key = (allowed, *values.items())
        control = _spare.pop(key, None) or Control(values, allowed)
        control.key = key
        return control

    def __init__(self, values: Mapping[str, Any], allowed: type) -> None:
        check_names(values, allowed)
        self.options = native(values)
        self.values = values
        self.cancellation = values.get("cancellation")
        if self.cancellation is not None and not isinstance(self.cancellation, Cancellation):
            raise TypeError(f"expected Cancellation, not {type(self.cancellation).__name__}")
        self.bars = Bars() if values.get("progress") is True else None
        self.arm()

    def arm(self) -> None:
        """Gives the options a fresh switch and fresh callbacks."""
        self.switch = create(lib.cancellation_release, lib.cancellation_create, PLAIN)
        lib.options_set_cancellation(self.options, self.switch)
        self.failures: list[BaseException] = []
        self.callbacks: list[object] = []
        progress = self.bars or self.values.get("progress") or None
        if progress is None and on_main_thread() and not interrupts():
            progress = slice  # does nothing, but lets the program's own signal handler run
        lib.options_set_progress(self.options, self.callback(PROGRESS, _report, progress), None)
        if (predicate := self.values.get("predicate")) is not None:
            callback = self.callback(PREDICATE, _filter, predicate)
            lib.options_set_predicate(self.options, callback, None)
        if (rescorer := self.values.get("rescorer")) is not None:
            callback = self.callback(RESCORER, _rescore, rescorer)
            lib.options_set_rescorer(self.options, callback, None)
        self.spent = False

    def callback(self, prototype: Any, adapter: Callable[..., None], function: object) -> object:
        """Python runs pending signal handlers on entering a function, before any `try` in it, and
        ctypes would drop what they raise. A generator resumes inside its `try`. `max` feeds it the
        arguments with no Python function between, and returns the first: the null `user`, "go on".
        """
        if function is None:
            return None
        adapted = functools.partial(adapter, function)
        server = _serve(adapted, len(prototype._argtypes_), self.switch, self.failures)
        next(server)
        self.callbacks.append(prototype(functools.partial(max, key=server.send)))
        return self.callbacks[-1]

    def run(self, function: Any, *arguments: Any) -> None:
        self.spent = True  # unless all goes well, the switch may have been thrown
        try:
            if self.cancellation:
                self.cancellation._switches[id(self)] = self.switch
                if self.cancellation.requested:
                    lib.cancellation_request(self.switch)
            call_interruptibly(self.switch, function, arguments)
        except CancelledError:
            if not self.failures:
                raise
        finally:
            if self.cancellation:
                self.cancellation._switches.pop(id(self), None)
            if self.bars:
                self.bars.close()
        if self.failures:
            raise self.failures.pop()
        self.spent = False
        if self.key:
            if len(_spare) >= MOST_SPARE:
                _spare.clear()
            _spare[self.key] = self

"""The actor that holds one shard. All that it knows is in the file, so it may die at any time."""

from __future__ import annotations

import collections
import os
import pathlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._control import Cancellation
from ..context import Context
from ..index import Index
from ..prints import Print, Prints
from ..writer import Writer, compact
from ._answers import Answer, Lead

Options = Mapping[str, Any]


class Part(NamedTuple):
    """One shard's part of a change."""

    enrolled: dict[str, Any]  # prints in their plain form
    removed: list[int]


class Shard:
    def __init__(self, path: pathlib.Path, threads: int, plugins: list[str]) -> None:
        self.path, self.threads, self.plugins = path, threads, plugins
        self.opened: tuple[Context, Index] | None = None
        self.running: dict[str, Cancellation] = {}
        self.abandoned: collections.deque[str] = collections.deque(maxlen=1000)

    def ping(self) -> int:
        return os.getpid()

    def abandon(self, token: str) -> None:
        self.abandoned.append(token)
        if stop := self.running.get(token):
            stop.request()

    def serve(self, token: str, method: str, *arguments: Any) -> Any:
        """Opens late, so that a file which is out of reach fails calls and not the actor."""
        stop = self.running[token] = Cancellation()
        try:
            if token in self.abandoned:
                stop.request()
            if self.opened is None:
                context = Context(self.threads, plugins=self.plugins)
                self.opened = context, Index(self.path, context=context)
            return getattr(Call(self.path, *self.opened, stop), method)(*arguments)
        except Exception as error:
            return error  # Ray would print a raised one that the client no longer waits for
        finally:
            self.running.pop(token, None)


class Call(NamedTuple):
    """What a client may ask of a shard."""

    path: pathlib.Path
    context: Context
    gallery: Index
    stop: Cancellation

    def info(self) -> object:
        return self.gallery.info

    def forward(self, method: str, options: Options) -> object:
        return getattr(self.gallery, method)(cancellation=self.stop, **options)

    def read(self, ids: NDArray[np.uint64]) -> Prints:
        return self.gallery.read(self.gallery.ids(ids=ids, cancellation=self.stop))

    def search(self, probes: Prints, by_subject: bool, options: Options) -> list[Answer]:
        if by_subject:
            found = [self.gallery.search_subject(probes, cancellation=self.stop, **options)]
        elif len(probes) == 1 and not probes[0].defect:
            found = [self.gallery.search(probes[0], cancellation=self.stop, **options)]
        else:
            found = self.gallery.search_batch(probes, cancellation=self.stop, **options)
        return [Answer.of(results) for results in found]

    def follow(self, lead: Lead, probe: int) -> Print:
        return lead.follow(self.gallery, probe)

    def change(self, sequence: int, part: Part, rehearsal: bool) -> None:
        """Changes come in the order of their numbers, so a repeat finds its own or a later one."""
        with Writer(self.path, context=self.context) as writer:
            if writer.sequence < sequence:
                writer.remove(part.removed)
                writer.replace(Prints._from_plain(part.enrolled))
                writer.sequence = sequence
                if not rehearsal:
                    return
            writer.close()

    def compact(self, options: Options) -> None:
        compact(self.path, context=self.context, cancellation=self.stop, **options)

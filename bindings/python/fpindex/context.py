"""Worker threads and backends."""

from __future__ import annotations

import functools
import os
from collections.abc import Iterable

from ._convert import Path, file_name, unsigned
from ._handle import Handle, Pointer, call, create
from ._library import lib


class Context(Handle):
    """The threads that work on a call, and the backends. Any number of threads may share one.

    `threads` counts the calling one, and 0 is one for each core. `plugins` are the paths of
    shared libraries with further backends; loading one runs its code.
    """

    def __init__(self, threads: int = 0, *, plugins: Iterable[Path] = ()) -> None:
        if isinstance(plugins, (str, os.PathLike)):
            raise TypeError("plugins must be a list of paths")
        count = unsigned(threads, "threads", 32)
        pointer = create(lib.context_release, lib.context_create, None, count)
        for path in plugins:
            call(lib.context_load_plugin, pointer, file_name(os.path.abspath(path)))
        self._own(pointer)

    @property
    def threads(self) -> int:
        return int(lib.context_threads(self._held()))

    @property
    def simd(self) -> str:
        """The name of the SIMD level in use."""
        return str(lib.context_simd(self._held()).decode())


PLAIN = Context(1)._held()  # for handles that only need an allocator


@functools.cache
def _on_all_cores() -> Context:
    return Context()


def chosen(context: Context | None) -> Pointer:
    return (_on_all_cores() if context is None else Context._checked(context))._held()

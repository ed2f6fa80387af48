"""Reading and writing template files."""

from __future__ import annotations

import ctypes
import itertools
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Union

import numpy as np
from numpy.typing import NDArray

from ._control import Control
from ._convert import Path, copied, decoded, encoded, file_name, unsigned
from ._handle import Exclusive, Pointer, Transaction, call, create, table
from ._library import lib
from .context import PLAIN
from .options import ReadOptions, native
from .prints import Print, Prints, listed

if TYPE_CHECKING:
    from typing_extensions import Unpack

BATCH = 4096

Source = Union[Path, Iterable[Path], bytes, bytearray, memoryview]


class InputWarning(UserWarning):
    """A reader left something out or mended it, such as a palm, or a print is unsearchable."""


def warn_of_unsearchable(prints: Pointer, stacklevel: int) -> None:
    """For prints that are being enrolled, which would otherwise be missed in silence."""
    defects = [
        defect
        for place in range(lib.prints_count(prints))
        if (defect := lib.prints_defect(prints, place)) and not lib.prints_fault(prints, place)
    ]
    if defects:
        message = f"{len(defects)} of these prints will never be found; the first because "
        warnings.warn(message + decoded(defects[0]), InputWarning, stacklevel=stacklevel + 1)


class Reader(Exclusive):
    """Reads files, pipes, folders or bytes in constant memory. Iterating gives batches of prints.

    `manifest` is a CSV or TSV file of ids, subjects and the like; without `source`, the files
    that it names are read. `name` is what errors call bytes.
    """

    def __init__(
        self,
        source: Source = (),
        *,
        manifest: Path | None = None,
        name: str | None = None,
        **options: Unpack[ReadOptions],
    ) -> None:
        self._control = control = Control(options, ReadOptions)
        arguments: tuple[object, ...]
        if isinstance(source, (bytes, bytearray, memoryview)):
            if manifest is not None:
                raise TypeError("a manifest goes with files, not with bytes")
            self._bytes = bytes(source)
            title = None if name is None else encoded(name)
            arguments = (lib.reader_open_buffer, PLAIN, self._bytes, len(self._bytes), title)
        elif isinstance(source, (str, os.PathLike)) and manifest is None:
            arguments = (lib.reader_open, PLAIN, file_name(source))
        else:
            paths = [source] if isinstance(source, (str, os.PathLike)) else list(source)
            names = (ctypes.c_char_p * len(paths))(*map(file_name, paths))
            listing = None if manifest is None else file_name(manifest)
            arguments = (lib.reader_open_many, PLAIN, names, len(paths), listing)
        self._own(create(lib.reader_release, *arguments, control.options, run=control.run))

    def read(self, count: int | None = None) -> Prints:
        """The next `count` prints, or fewer at the end; by default, all that are left."""
        left = 2**64 if count is None else unsigned(count, "count")
        prints = Prints()
        with self._alone() as pointer:
            while left:
                most, before = min(left, BATCH), len(prints)
                try:
                    self._control.run(lib.reader_read, pointer, prints._held(), most)
                except BaseException:
                    self.close()  # reading on would pass over the prints that are lost here
                    raise
                notes = (lib.reader_note(pointer, number) for number in itertools.count())
                for note in itertools.takewhile(bool, notes):
                    warnings.warn(decoded(note), InputWarning, stacklevel=2)
                left = left - most if len(prints) - before == most else 0
        return prints

    def __iter__(self) -> Iterator[Prints]:
        while batch := self.read(BATCH):
            yield batch

    @property
    def offset(self) -> int:
        """How many bytes have been read."""
        with self._alone() as pointer:
            return int(lib.reader_offset(pointer))

    @property
    def size(self) -> int:
        """How many bytes the inputs hold, or 0 if one is a pipe."""
        with self._alone() as pointer:
            return int(lib.reader_size(pointer))


class Exporter(Transaction):
    """Writes prints as `iso`, `ansi` or `tsv`: by `format`, or else by the path's ending.

    The file appears on `commit()`, with mode 0600. Without a path, `take()` gives the bytes,
    which are ISO by default.
    """

    _rest: bytes | None = None

    def __init__(
        self, path: Path | None = None, *, format: str | None = None, replace: bool = False
    ) -> None:
        name = None if path is None else file_name(path)
        options = native({"format": format, "replace": replace})
        self._own(create(lib.exporter_release, lib.exporter_create, PLAIN, name, options))

    def add(self, prints: Print | Iterable[Print]) -> None:
        with listed(prints)._reading() as source, self._changing() as pointer:
            call(lib.exporter_add, pointer, source)

    def take(self) -> bytes:
        """The bytes written since the last take. The last of them come after the commit."""
        with self._lock:
            if self._rest is not None:
                rest, self._rest = self._rest, b""
                return rest
            with self._alone() as pointer:
                return _taken(pointer)

    def commit(self) -> None:
        with self._changing() as pointer:
            call(lib.exporter_commit, pointer)
            self._rest = _taken(pointer)
            self.close()


def _taken(exporter: Pointer) -> bytes:
    size = ctypes.c_size_t()
    return copied(lib.exporter_take(exporter, ctypes.byref(size)), size.value, "B").tobytes()


def read(
    source: Source = (),
    *,
    manifest: Path | None = None,
    name: str | None = None,
    **options: Unpack[ReadOptions],
) -> Prints:
    """All the prints that a Reader with these arguments gives."""
    with Reader(source, manifest=manifest, name=name, **options) as reader:
        return reader.read()


def write(
    path: Path, prints: Print | Iterable[Print], *, format: str | None = None, replace: bool = False
) -> None:
    """Writes a template file, whole or not at all."""
    with Exporter(path, format=format, replace=replace) as exporter:
        exporter.add(prints)


def to_bytes(prints: Print | Iterable[Print], *, format: str | None = None) -> bytes:
    """What `write` would put in a file, by default in ISO 19794-2."""
    with Exporter(format=format) as exporter:
        exporter.add(prints)
    return exporter.take()


def read_mates(path: Path) -> NDArray[np.uint64]:
    """Rows of a query's number and a true mate's id, from a CSV or TSV file."""
    return table(lib.mates_load, PLAIN, file_name(path))


def read_ids(path: Path) -> NDArray[np.uint64]:
    """The ids of a file that has one on each line, or a column `id`."""
    return table(lib.ids_load, PLAIN, file_name(path)).ravel()


def label_to_cell(label: str) -> str:
    """A label as TSV holds it: a spreadsheet keeps it as text, and the readers restore it."""
    text = encoded(label)
    cell = ctypes.create_string_buffer(lib.label_to_cell(text, None, 0) + 1)
    lib.label_to_cell(text, cell, len(cell))
    return decoded(cell.value)

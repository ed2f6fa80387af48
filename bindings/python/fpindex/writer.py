"""Building an index, and changing it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Union

import numpy as np
from numpy.typing import NDArray

from ._control import Control
from ._convert import Integers, Path, file_name, in_place, unsigned, unsigned_array
from ._handle import Pointer, Transaction, call, create, number
from ._library import lib
from .centroids import Centroids, optional
from .constants import IndexKey, Status
from .context import Context, chosen
from .errors import ArgumentError
from .index import Index, ids_for
from .options import BuildOptions, ControlOptions, WriteOptions
from .prints import Print, Prints, listed
from .templates import Reader, warn_of_unsearchable

if TYPE_CHECKING:
    from typing_extensions import Unpack

Enrolled = Union[Print, Iterable[Print], Reader, Path, Iterable[Path]]


class Writer(Transaction):
    """One transaction on the index at `path`, which holds its write lock.

    A `with` block commits at its end, unless an exception ends it. A call that fails discards the
    whole transaction.
    """

    def __init__(
        self, path: Path, *, context: Context | None = None, **options: Unpack[WriteOptions]
    ) -> None:
        self._start(
            Control(options, WriteOptions), lib.writer_open, chosen(context), file_name(path)
        )

    @classmethod
    def create(
        cls,
        path: Path,
        *,
        centroids: Centroids | None = None,
        context: Context | None = None,
        **options: Unpack[BuildOptions],
    ) -> Writer:
        """Starts a new index, which appears on commit. Without centroids it trains its own."""
        made = cls.__new__(cls)
        arguments = chosen(context), file_name(path), optional(centroids)
        made._start(Control(options, BuildOptions), lib.writer_create, *arguments)
        return made

    def add(self, prints: Enrolled, ids: Integers | None = None) -> NDArray[np.uint64]:
        """Enrols prints, or streams files, and returns the ids: these, their own, or the next."""
        return self._enrol(lib.writer_add, prints, ids)

    def replace(self, prints: Enrolled, ids: Integers | None = None) -> NDArray[np.uint64]:
        """Like `add`, but a print takes the place of any that has its id."""
        return self._enrol(lib.writer_replace, prints, ids)

    def next_ids(self, prints: Print | Iterable[Print]) -> NDArray[np.uint64]:
        """The ids that `add` would now give these prints."""
        with listed(prints)._reading() as source, self._alone() as writer:
            return _next_ids(writer, source)

    def remove(self, ids: Integers) -> None:
        column = unsigned_array(ids, "ids")
        with self._changing() as writer:
            self._control.run(lib.writer_remove, writer, in_place(column), len(column))

    def remove_subject(self, subject: int) -> None:
        checked = unsigned(subject, "subject")
        with self._changing() as writer:
            self._control.run(lib.writer_remove_subject, writer, checked)

    def commit(self) -> None:
        """Makes all changes durable and visible at once, and closes the writer."""
        with self._changing() as writer:
            self._control.run(lib.writer_commit, writer)
            upkeep = Status(number(lib.writer_get, writer, IndexKey.COMPACTION_STATUS))
            self.close()
        if upkeep != Status.OK:
            message = (
                f"committed, but compacting the index failed ({upkeep.text}), so it keeps its "
                "removed prints and grows; call fpindex.compact()"
            )
            warnings.warn(message, RuntimeWarning, stacklevel=2)

    def set_control(self, **options: Unpack[ControlOptions]) -> None:
        """Gives later calls this progress, cancellation and deadline."""
        control = Control(options, ControlOptions)
        with self._changing() as writer:
            lib.writer_set_control(writer, control.options)
            self._control = control

    @property
    def sequence(self) -> int:
        """A number of the caller's, which is committed with the transaction."""
        return self._get(IndexKey.SEQUENCE)

    @sequence.setter
    def sequence(self, value: int) -> None:
        with self._alone() as writer:
            lib.writer_set_sequence(writer, unsigned(value, "sequence"))

    @property
    def next_id(self) -> int:
        return self._get(IndexKey.NEXT_ID)

    @property
    def count(self) -> int:
        """How many prints the index has, as the transaction stands."""
        return self._get(IndexKey.PRINTS)

    def _start(self, control: Control, *arguments: Any) -> None:
        self._control = control
        self._own(create(lib.writer_release, *arguments, control.options, run=control.run))

    def _get(self, key: IndexKey) -> int:
        with self._alone() as writer:
            return number(lib.writer_get, writer, key)

    def _enrol(self, function: Any, prints: Enrolled, ids: Integers | None) -> NDArray[np.uint64]:
        source = opened(prints)
        given = None if ids is None else unsigned_array(ids, "ids")
        used, count = [np.empty(0, np.uint64)], 0
        with self._changing() as writer:
            for batch in source if isinstance(source, Reader) else [source]:
                with batch._reading() as pointer:
                    warn_of_unsearchable(pointer, stacklevel=3)
                    if given is None:
                        used.append(_next_ids(writer, pointer))
                    else:
                        used.append(ids_for(pointer, given[count : count + len(batch)]))
                    self._control.run(function, writer, pointer, in_place(used[-1]))
                count += len(used[-1])
            if given is not None and len(given) != count:
                raise ArgumentError(f"{len(given)} ids were given for {count} prints")
        return np.concatenate(used)


def _next_ids(writer: Pointer, prints: Pointer) -> NDArray[np.uint64]:
    ids = np.empty(lib.prints_count(prints), np.uint64)
    call(lib.writer_next_ids, writer, prints, in_place(ids))
    return ids


def opened(prints: Enrolled) -> Prints | Reader:
    if isinstance(prints, (Prints, Reader)):
        return prints
    items: list[Any] = [prints] if isinstance(prints, (Print, str, os.PathLike)) else list(prints)
    return Reader(items) if items and isinstance(items[0], (str, os.PathLike)) else Prints(items)


def build(
    path: Path,
    prints: Enrolled = (),
    ids: Integers | None = None,
    *,
    centroids: Centroids | None = None,
    context: Context | None = None,
    **options: Unpack[BuildOptions],
) -> Index:
    """Writes a new index of prints, of files and folders, or of a Reader, and opens it."""
    with Writer.create(path, centroids=centroids, context=context, **options) as writer:
        writer.add(prints, ids)
    return Index(path, context=context)


def compact(path: Path, *, context: Context | None = None, **options: Unpack[WriteOptions]) -> None:
    """Rewrites an index without its removed prints, of which nothing then remains."""
    control = Control(options, WriteOptions)
    control.run(lib.compact, chosen(context), file_name(path), control.options)

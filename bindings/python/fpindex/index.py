"""An open index, and its searches."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._control import Control
from ._convert import Integers, Path, file_name, in_place, lent, unsigned_array
from ._handle import Exclusive, Handle, Pointer, call, create, number, table
from ._library import lib
from .calibration import Calibration
from .centroids import Centroids, optional
from .constants import DUPLICATE, IndexKey
from .context import PLAIN, Context, chosen
from .errors import ArgumentError
from .options import ControlOptions, FilterOptions, SaveOptions, SearchOptions, TrainOptions
from .prints import Print, Prints, checked, listed
from .results import Results
from .templates import warn_of_unsearchable

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Info(NamedTuple):
    prints: int
    unsearchable: int
    minutiae: int
    segments: int
    bytes: int
    format_version: int
    sequence: int
    next_id: int
    removed: int
    tail: int
    dead_bytes: int
    latents: int
    compaction_status: int  # 0, or the Status with which the automatic compaction failed


class Index(Handle):
    """A mapped index file, whose searches see its latest commit. Threads may share one."""

    _context: Pointer  # a query's context, and not the index's, gives a search its threads
    _idle: list[Pointer]  # queries, kept for their working memory

    def __init__(self, path: Path, *, context: Context | None = None) -> None:
        self._context = chosen(context)
        self._own(create(lib.index_release, lib.index_open, self._context, file_name(path)))

    @classmethod
    def _on(cls, context: Pointer, pointer: Pointer) -> Index:
        made = cls._around(pointer)
        made._context = context
        return made

    @classmethod
    def from_bytes(
        cls, image: bytes | bytearray | memoryview, *, context: Context | None = None
    ) -> Index:
        """Opens the contents of an index file: `bytes` in place, and a copy of anything else."""
        data = image if type(image) is bytes else memoryview(image).tobytes()
        home = chosen(context)
        pointer = create(lib.index_release, lib.index_open_buffer, home, data, len(data))
        pointer.buffers = (data,)
        return cls._on(home, pointer)

    @classmethod
    def from_prints(
        cls,
        prints: Iterable[Print],
        ids: Integers | None = None,
        *,
        centroids: Centroids | None = None,
        context: Context | None = None,
        **options: Unpack[TrainOptions],
    ) -> Index:
        """Builds an index in memory alone."""
        control, home = Control(options, TrainOptions), chosen(context)
        with listed(prints)._reading() as source:
            warn_of_unsearchable(source, stacklevel=2)
            given = None if ids is None else in_place(ids_for(source, ids))
            arguments = home, source, given, optional(centroids), control.options
            made = create(lib.index_release, lib.index_build, *arguments, run=control.run)
        return cls._on(home, made)

    @classmethod
    def join(cls, shards: Iterable[Index]) -> Index:
        """Makes shards, which have equal centroids and no id in common, answer as one index."""
        members = list(map(cls._checked, shards))
        pointers = [shard._held() for shard in members]
        addresses = (ctypes.c_void_p * len(pointers))(*pointers)
        joined = create(lib.index_release, lib.index_join, addresses, len(pointers))
        for pointer in pointers:
            joined.inherit(pointer)
        return cls._on(members[0]._context, joined)

    def pin(self) -> Index:
        """An index that never sees prints enrolled after now. Later removals still hide prints."""
        return self._on(self._context, create(lib.index_release, lib.index_pin, self._held()))

    def search(self, probe: Print, **options: Unpack[SearchOptions]) -> Results:
        """Ranks the enrolled prints for one probe, on all the context's threads."""
        control = Control.once(options, SearchOptions)
        index, idle = self._held(), self._idle
        try:
            query = idle.pop()
        except IndexError:
            query = create(lib.query_release, lib.query_create, self._context, None)
        lib.query_set_options(query, control.options)
        prints = checked(probe)._prints
        with prints._lock:
            call(lib.query_set_print, query, prints._at_rest(), probe._number)
        results = _search(index, query, control)
        idle.append(query)
        return results

    def search_batch(
        self, probes: Iterable[Print], **options: Unpack[SearchOptions]
    ) -> list[Results]:
        """Searches for each probe. One that is unsearchable says so in its `status`."""
        control = Control(options, SearchOptions)
        index = self._held()
        with listed(probes)._reading() as prints:
            addresses = (ctypes.c_void_p * lib.prints_count(prints))()
            try:
                control.run(lib.search_batch, index, prints, control.options, addresses)
            finally:
                pointers = [Pointer(lib.results_release, address) for address in addresses]
        for pointer in pointers:
            pointer.inherit(index)
        return [Results._around(pointer) for pointer in pointers]

    def search_subject(self, probes: Iterable[Print], **options: Unpack[SearchOptions]) -> Results:
        """Ranks subjects by their summed evidence for several fingers or latents of one person."""
        control = Control.once(options, SearchOptions)
        with listed(probes)._reading() as prints:
            arguments = lib.search_subject, self._held(), prints, control.options
            return Results._around(create(lib.results_release, *arguments, run=control.run))

    def duplicates(
        self, among: Integers | None = None, /, **options: Unpack[SearchOptions]
    ) -> NDArray[np.void]:
        """Checks these enrolled ids, or all, against lower ones. Gives an array of DUPLICATE."""
        control = Control(options, SearchOptions)
        ids = self.ids() if among is None else unsigned_array(among, "ids")
        return _duplicates(control, lib.dedupe, self._held(), in_place(ids), len(ids))

    def duplicates_of(
        self, prints: Iterable[Print], new_ids: Integers, /, **options: Unpack[SearchOptions]
    ) -> NDArray[np.void]:
        """Checks prints that are about to be enrolled, against the index and each other."""
        control = Control(options, SearchOptions)
        with listed(prints)._reading() as source:
            ids = ids_for(source, new_ids)
            return _duplicates(control, lib.dedupe_new, self._held(), source, in_place(ids))

    def calibrate(
        self,
        probes: Iterable[Print] | None = None,
        mates: Iterable[Iterable[int]] = (),
        **options: Unpack[SearchOptions],
    ) -> Calibration:
        """Measures false-alarm rates with `probes`, or a sample of the enrolled prints.

        `mates` has rows of a probe's number and the id of a print that is no stranger to it.
        """
        control = Control(options, SearchOptions)
        rows = [tuple(row) for row in mates]
        if any(len(row) != 2 for row in rows):
            raise ArgumentError("mates need two columns: a probe's number and an id")
        pairs = unsigned_array((cell for row in rows for cell in row), "mates")
        with listed(() if probes is None else probes)._reading() as prints:
            given = None if probes is None else prints, in_place(pairs), len(rows)
            arguments = lib.calibrate, self._held(), *given, control.options
            return Calibration._around(create(lib.calibration_release, *arguments, run=control.run))

    def count(self, **filters: Unpack[FilterOptions]) -> int:
        """How many prints pass the filters."""
        control = Control.once(filters, FilterOptions)
        return number(lib.index_count, self._held(), control.options, run=control.run)

    def ids(self, **filters: Unpack[FilterOptions]) -> NDArray[np.uint64]:
        """The ids that pass the filters, rising."""
        control = Control.once(filters, FilterOptions)
        return table(lib.index_ids, self._held(), control.options, run=control.run).ravel()

    def read(self, ids: Integers) -> Prints:
        """The enrolled prints with these ids."""
        column, prints = unsigned_array(ids, "ids"), Prints()
        call(lib.index_read, self._held(), in_place(column), len(column), prints._held())
        return prints

    def save(self, path: Path, **options: Unpack[SaveOptions]) -> None:
        """Writes the latest commit to a new file: a backup, or the merger of joined shards."""
        control = Control(options, SaveOptions)
        control.run(lib.index_save, self._held(), file_name(path), control.options)

    def warm(self, **options: Unpack[ControlOptions]) -> None:
        """Brings the index into memory."""
        control = Control(options, ControlOptions)
        control.run(lib.index_warm, self._held(), control.options)

    def verify(self, **options: Unpack[ControlOptions]) -> None:
        """Checks every byte, and raises DamagedError if one is wrong."""
        control = Control(options, ControlOptions)
        control.run(lib.index_verify, self._held(), control.options)

    @property
    def centroids(self) -> Centroids:
        return Centroids._around(create(lib.centroids_release, lib.index_centroids, self._held()))

    @property
    def info(self) -> Info:
        return Info(*(number(lib.index_get, self._held(), key) for key in IndexKey))

    def __len__(self) -> int:
        return number(lib.index_get, self._held(), IndexKey.PRINTS)

    def __contains__(self, id: int) -> bool:
        return self.count(ids=[id]) > 0

    def __repr__(self) -> str:
        return "<closed Index>" if self.closed else f"<Index of {len(self)} prints>"

    def close(self) -> None:
        super().close()
        self._idle, self._context = [], PLAIN

    def _own(self, pointer: Pointer) -> None:
        self._idle = []
        super()._own(pointer)


class Query(Exclusive):
    """A probe and its options, prepared once for any number of indexes with equal centroids."""

    _survives_fork = True

    def __init__(self, probe: Print, **options: Unpack[SearchOptions]) -> None:
        self._control = Control(options, SearchOptions)
        self._home = PLAIN
        self._query = create(lib.query_release, lib.query_create, PLAIN, None)
        self._own(create(lib.prints_release, lib.prints_create, PLAIN))  # a copy of the probe
        self.set_probe(probe)

    def set_probe(self, probe: Print) -> None:
        prints = checked(probe)._prints
        with self._alone() as copy, prints._lock:
            lib.prints_clear(copy)
            lib.query_set_options(self._query, self._control.options)
            call(lib.query_set_print, self._query, prints._at_rest(), probe._number)
            call(lib.prints_append_copy, copy, prints._at_rest(), probe._number)

    def set_options(self, **options: Unpack[SearchOptions]) -> None:
        """Takes these in place of all earlier ones."""
        control = Control(options, SearchOptions)
        with self._alone():
            self._control = control

    def search(self, index: Index) -> Results:
        """Runs on the threads of the index's context."""
        with self._alone() as probe:
            control, query, home = self._control, self._query, Index._checked(index)._context
            if home is not self._home:
                query = create(lib.query_release, lib.query_create, home, control.options)
                call(lib.query_set_print, query, probe, 0)
                self._query, self._home = query, home
            if control.spent:
                control.arm()
            lib.query_set_options(query, control.options)
            return _search(index._held(), query, control)

    def close(self) -> None:
        super().close()
        self._query, self._home = Pointer(lib.query_release), PLAIN

    def _forked(self) -> None:
        if self._busy:
            self._query.value = None
        super()._forked()


def _search(index: Pointer, query: Pointer, control: Control) -> Results:
    query.inherit(index)  # it holds on to the centroids
    return Results._around(create(lib.results_release, lib.search, index, query, run=control.run))


def _duplicates(control: Control, *arguments: Any) -> NDArray[np.void]:
    found = create(lib.duplicates_release, *arguments, control.options, run=control.run)
    return lent(lib.duplicates_pairs, DUPLICATE, found)


def ids_for(prints: Pointer, ids: Integers) -> NDArray[np.uint64]:
    return unsigned_array(ids, "ids", lib.prints_count(prints))

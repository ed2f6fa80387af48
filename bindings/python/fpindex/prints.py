"""Prints: minutiae, and what is known about them."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._convert import (
    Integers,
    bit_set,
    decoded,
    encoded,
    in_place,
    lent,
    records,
    unsigned,
    unsigned_array,
)
from ._fields import PARTS, Column, Number, Part, PrintDetails
from ._handle import Exclusive, Pointer, call, create
from ._library import lib
from .constants import MINUTIA, SUBJECT_NONE, Attribute
from .context import PLAIN
from .errors import ArgumentError, InUseError
from .options import check_names, native

if TYPE_CHECKING:
    from typing_extensions import Unpack

FRAME_NEEDED = (
    'rows of minutiae need their convention and their resolution, such as convention="iso" '
    "(y downwards, degrees counter-clockwise) and resolution=500"
)


class Print:
    """One print. That of a list, `prints[n]`, is a view: setting an attribute changes the list.

    `minutiae` has a row of x, y, angle and perhaps quality and type for each minutia, and then
    needs its `convention` (such as "iso") and `resolution` (dots per inch). An array of the type
    MINUTIA is in the library's own frame, and needs neither.
    """

    def __init__(
        self,
        minutiae: ArrayLike,
        *,
        convention: str | None = None,
        resolution: int | None = None,
        **details: Unpack[PrintDetails],
    ) -> None:
        check_names(details, PrintDetails)
        rows = np.asarray(minutiae)
        if rows.dtype == MINUTIA and convention is None and resolution is None:
            self._prints = Prints()
            self._prints._append_minutiae(rows.flatten())
        elif convention is None or resolution is None:
            raise ArgumentError(FRAME_NEEDED)
        else:
            self._prints = Prints.from_arrays([rows], convention=convention, resolution=resolution)
        self._number = 0
        for name, value in details.items():
            if name in PARTS:
                self._prints._set_part(name, records(value, PARTS[name], name))
            else:
                setattr(self, name, value)

    minutiae = Part()
    ridge_counts = Part()
    cores = Part()
    deltas = Part()
    region = Part()
    finger = Number(Attribute.FINGER)
    impression = Number(Attribute.IMPRESSION)
    tags = Number(Attribute.TAGS)
    tilt = Number(Attribute.TILT)
    tilt_uncertainty = Number(Attribute.TILT_UNCERTAINTY)
    mirroring = Number(Attribute.MIRRORING)
    width = Number(Attribute.WIDTH)
    height = Number(Attribute.HEIGHT)

    @property
    def id(self) -> int | None:
        has_id = self._get(lib.prints_get, Attribute.HAS_ID)
        return int(self._get(lib.prints_get, Attribute.ID)) if has_id else None

    @id.setter
    def id(self, value: int | None) -> None:
        if value is None:
            self._set(lib.prints_set, Attribute.HAS_ID, 0)
        else:
            self._set(lib.prints_set, Attribute.ID, unsigned(value, "id"))

    @property
    def subject(self) -> int | None:
        subject = int(self._get(lib.prints_get, Attribute.SUBJECT))
        return None if subject == SUBJECT_NONE else subject

    @subject.setter
    def subject(self, value: int | None) -> None:
        subject = SUBJECT_NONE if value is None else unsigned(value, "subject")
        self._set(lib.prints_set, Attribute.SUBJECT, subject)

    @property
    def possible_fingers(self) -> Iterable[int]:
        """The fingers that a latent may come from. With none, it may be any."""
        bits = self._get(lib.prints_get, Attribute.POSSIBLE_FINGERS)
        return frozenset(finger for finger in range(1, 11) if bits >> finger & 1)

    @possible_fingers.setter
    def possible_fingers(self, fingers: Iterable[int]) -> None:
        bits = bit_set(fingers, "possible_fingers", 1, 10)
        self._set(lib.prints_set, Attribute.POSSIBLE_FINGERS, bits)

    @property
    def label(self) -> str:
        return decoded(self._get(lib.prints_label))

    @label.setter
    def label(self, text: str) -> None:
        self._set(lib.prints_set_label, encoded(text))

    @property
    def fault(self) -> str | None:
        """Why the record in this place was skipped, if it was."""
        text = self._get(lib.prints_fault)
        return None if text is None else decoded(text)

    @property
    def defect(self) -> str | None:
        """Why this print can neither find nor be found, if so."""
        text = self._get(lib.prints_defect)
        return None if text is None else decoded(text)

    def to_array(self) -> NDArray[np.float64]:
        """Rows of x, y, angle, quality and type, in the `iso` convention at 500 dpi."""
        minutiae = self.minutiae
        columns = [minutiae[name] for name in ("x", "y", "angle", "quality", "type")]
        return np.column_stack(columns).astype(np.float64)

    def __repr__(self) -> str:
        if self._prints.closed:
            return "<Print of a closed list>"
        return f"<Print {self.label!r} of {len(self.minutiae)} minutiae>"

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (Prints([self]), 0)

    def _place(self, pointer: Pointer) -> int:
        if self._number >= lib.prints_count(pointer):
            raise IndexError("this print's list has been cleared")
        return self._number

    def _get(self, function: Any, *arguments: Any) -> Any:
        with self._prints._alone() as pointer:
            return function(pointer, self._place(pointer), *arguments)

    def _set(self, function: Any, *arguments: Any) -> None:
        with self._prints._changing() as pointer:
            call(function, pointer, self._place(pointer), *arguments)


class Prints(Exclusive, Sequence[Print]):
    """A list of prints. Threads may share one, but it cannot be changed while a call reads it."""

    _survives_fork = True

    def __init__(self, prints: Iterable[Print] = ()) -> None:
        self._own(create(lib.prints_release, lib.prints_create, PLAIN))
        self._readers: set[object] = set()
        self.extend(prints)

    @classmethod
    def from_rows(
        cls, rows: ArrayLike, counts: Integers, *, convention: str, resolution: int
    ) -> Prints:
        """Takes the minutiae of all prints as one array, and how many rows each print has."""
        cells = np.ascontiguousarray(rows, np.float64)
        lengths = unsigned_array(counts, "counts")
        if cells.ndim != 2 or not 3 <= cells.shape[1] <= 5:
            raise ArgumentError(f"minutiae need 3, 4 or 5 columns, not the shape {cells.shape}")
        if lengths.max(initial=0) > len(cells) or lengths.sum() != len(cells):
            raise ArgumentError(f"the counts do not add up to the {len(cells)} rows")
        if not convention or not resolution:
            raise ArgumentError(FRAME_NEEDED)
        options = native({"convention": convention, "resolution": resolution})
        made = cls()
        shape = (cells.shape[1], in_place(lengths), len(lengths))
        call(lib.prints_append_rows, made._held(), in_place(cells), *shape, options)
        return made

    @classmethod
    def from_arrays(
        cls, arrays: Iterable[ArrayLike], *, convention: str, resolution: int
    ) -> Prints:
        """Takes an array for each print, with rows of x, y, angle and perhaps quality and type."""
        parts = [np.asarray(rows) for rows in arrays]
        rows = np.concatenate([part for part in parts if len(part)] or [np.empty((0, 3))])
        return cls.from_rows(rows, map(len, parts), convention=convention, resolution=resolution)

    ids = Column(Attribute.ID)
    has_ids = Column(Attribute.HAS_ID)
    subjects = Column(Attribute.SUBJECT)
    fingers = Column(Attribute.FINGER)
    impressions = Column(Attribute.IMPRESSION)
    tags = Column(Attribute.TAGS)

    @property
    def labels(self) -> Sequence[str]:
        return tuple(print.label for print in self)

    @labels.setter
    def labels(self, labels: Sequence[str]) -> None:
        if isinstance(labels, str) or len(labels) != len(self):
            raise ArgumentError(f"{len(self)} prints need a list of as many labels")
        for print, label in zip(self, labels):
            print.label = label

    @property
    def faults(self) -> dict[int, str]:
        """The places of the records that `skip_bad` passed over, each with its cause."""
        with self._alone() as pointer:
            texts = [lib.prints_fault(pointer, n) for n in range(lib.prints_count(pointer))]
        return {place: decoded(text) for place, text in enumerate(texts) if text is not None}

    def append(self, print: Print) -> None:
        """Appends a copy."""
        if checked(print)._prints is self:
            print = Prints([print])[0]
        with print._prints._reading() as source, self._changing() as pointer:
            call(lib.prints_append_copy, pointer, source, print._place(source))

    def extend(self, prints: Iterable[Print]) -> None:
        for print in list(prints):
            self.append(print)

    def clear(self) -> None:
        with self._changing() as pointer:
            lib.prints_clear(pointer)

    def __len__(self) -> int:
        with self._alone() as pointer:
            return int(lib.prints_count(pointer))

    @overload
    def __getitem__(self, place: int | np.integer[Any]) -> Print: ...
    @overload
    def __getitem__(self, place: slice | list[int] | NDArray[Any]) -> Prints: ...
    def __getitem__(self, place: Any) -> Print | Prints:
        """A slice, a list of places or a mask gives a new list, of copies."""
        if isinstance(place, (slice, list, np.ndarray)):
            with self._reading() as pointer:
                return self._copy(pointer, np.arange(lib.prints_count(pointer))[place].tolist())
        view = Print.__new__(Print)
        view._prints, view._number = self, range(len(self))[place]
        return view

    def __repr__(self) -> str:
        return "<closed Prints>" if self.closed else f"<{len(self)} Prints>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Prints._from_plain, (self._to_plain(),)

    def __copy__(self) -> Prints:
        return self[:]

    def __deepcopy__(self, memo: object) -> Prints:
        return self[:]

    @classmethod
    def _copy(cls, source: Pointer | int, places: Iterable[int]) -> Prints:
        made = cls()
        pointer = made._held()
        for place in places:
            call(lib.prints_append_copy, pointer, source, place)
        return made

    def _to_plain(self) -> dict[str, Any]:
        """Everything in the list, as values that JSON can hold."""
        with self._reading() as pointer:
            if self.faults:
                raise TypeError("the gaps that skip_bad leaves cannot be pickled; slice them out")
            places = range(len(self))
            plain = {key.name: self._column(key).tolist() for key in Attribute}
            for name, dtype in {"minutiae": MINUTIA, **PARTS}.items():
                function = getattr(lib, "prints_" + name)
                plain[name] = [lent(function, dtype, pointer, n).tobytes().hex() for n in places]
            return {**plain, "labels": self.labels}

    @classmethod
    def _from_plain(cls, plain: dict[str, Any]) -> Prints:
        made = cls()
        for place, minutiae in enumerate(plain["minutiae"]):
            made._append_minutiae(np.frombuffer(bytes.fromhex(minutiae), MINUTIA))
            for name, dtype in PARTS.items():
                if plain[name][place]:
                    made._set_part(name, np.frombuffer(bytes.fromhex(plain[name][place]), dtype))
        for key in Attribute:
            made._set_column(key, plain[key.name])
        made.labels = plain["labels"]
        return made

    @contextmanager
    def _reading(self) -> Iterator[Pointer]:
        """Keeps the list as it is, and lets others read it too."""
        token = object()
        try:
            with self._lock:
                pointer = self._at_rest()
                self._readers.add(token)
            yield pointer
        finally:
            self._readers.discard(token)

    @contextmanager
    def _changing(self) -> Iterator[Pointer]:
        with self._alone() as pointer:
            if self._readers:
                raise InUseError("prints cannot be changed while a call is reading them")
            yield pointer

    def _forked(self) -> None:
        super()._forked()
        self._readers = set()

    def _column(self, key: Attribute) -> NDArray[np.uint64]:
        with self._alone() as pointer:
            values = np.empty(lib.prints_count(pointer), np.uint64)
            call(lib.prints_get_many, pointer, 0, len(values), key, in_place(values))
        values.flags.writeable = False
        return values

    def _set_column(self, key: Attribute, values: Integers) -> None:
        column = unsigned_array(values, f"values of {key.name.lower()}", len(self))
        with self._changing() as pointer:
            call(lib.prints_set_many, pointer, 0, len(column), key, in_place(column))

    def _append_minutiae(self, minutiae: NDArray[np.void]) -> None:
        call(lib.prints_append, self._held(), in_place(minutiae), len(minutiae))

    def _set_part(self, name: str, part: NDArray[np.void]) -> None:
        call(getattr(lib, "prints_set_" + name), self._held(), in_place(part), len(part))


def checked(print: object) -> Print:
    if not isinstance(print, Print):
        hint = {
            Prints: ": take one with prints[0]",
            np.ndarray: ": make one with Print(rows, convention=..., resolution=...)",
            str: ": load files with fpindex.read()",
        }.get(type(print), "")
        raise TypeError(f"expected Print, not {type(print).__name__}{hint}")
    return print


def listed(prints: Print | Iterable[Print]) -> Prints:
    if isinstance(prints, Prints):
        return prints
    return Prints([prints] if isinstance(prints, Print) else prints)

"""The keyword arguments that calls share. None stands for the default."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Callable, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._convert import Integers, bit_set, encoded, in_place, unsigned, unsigned_array, whole
from ._handle import Pointer, call, create
from ._library import lib
from .calibration import Calibration
from .constants import Effort, Option
from .context import PLAIN
from .errors import ArgumentError

if TYPE_CHECKING:
    from ._control import Cancellation
    from .prints import Print, Prints

Column = NDArray[np.uint64]


class ControlOptions(TypedDict, total=False):
    progress: bool | Callable[[str, float], object] | None  # True draws bars
    cancellation: Cancellation | None
    deadline: float | None  # seconds


class ReadOptions(ControlOptions, total=False):
    format: str | None
    convention: str | None
    resolution: int | None  # dots per inch
    skip_bad: bool | None


class BudgetOptions(ControlOptions, total=False):
    memory_budget: int | None  # bytes
    segment_prints: int | None


class WriteOptions(BudgetOptions, total=False):
    wait: float | None  # seconds


class SaveOptions(WriteOptions, total=False):
    replace: bool | None


class TrainOptions(BudgetOptions, total=False):
    backend: str | None
    profile: str | None
    settings: Mapping[str, str | float] | None


class BuildOptions(TrainOptions, SaveOptions, total=False):
    pass


class FilterOptions(ControlOptions, total=False):
    fingers: Iterable[int] | None
    impressions: Iterable[int] | None
    tags_all: int | None
    tags_any: int | None
    tags_none: int | None
    subject: int | None
    ids: Integers | None
    predicate: Callable[[Column, Column, Column], ArrayLike] | None  # of ids, subjects and tags


class CompareOptions(ControlOptions, total=False):
    latent: bool | None
    rotation: int | None  # degrees
    threshold: float | None
    calibration: Calibration | None


class SearchOptions(FilterOptions, CompareOptions, total=False):
    top: int | None
    effort: Effort | Literal["fast", "balanced", "thorough", "exhaustive"] | None
    gallery_size: int | None
    shortlist: bool | None
    rescorer: Callable[[Print, Prints], ArrayLike] | None
    rescored: int | None
    trust_fingers: bool | None


Setter = Callable[[Pointer, Any], None]


def _number(key: Option, convert: Callable[[Any, str], int]) -> Setter:
    name = key.name.lower()
    return lambda options, value: call(lib.options_set, options, key, convert(value, name))


def _text(key: Option) -> Setter:
    return lambda options, value: call(lib.options_set_text, options, key, encoded(value))


def _signed(value: int, name: str) -> int:
    number = whole(value, name)
    if not -(2**63) <= number < 2**63:
        raise ArgumentError(f"{name} is out of range: {number}")
    return number


def _switch(value: object, name: str) -> int:
    if value not in (False, True):
        raise ArgumentError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def _milliseconds(seconds: float, name: str) -> int:
    if not 0 <= seconds < math.inf:
        raise ArgumentError(f"{name} must be a number of seconds, not {seconds}")
    return _signed(math.ceil(seconds * 1000), name)


def _deadline(seconds: float, name: str) -> int:
    return max(_milliseconds(seconds, name), 1)  # the library reads 0 as never


def _effort(value: int | str, name: str) -> int:
    if not isinstance(value, str):
        return _signed(value, name)
    if value.upper() not in Effort.__members__:
        raise ArgumentError(f"{name} must be fast, balanced, thorough or exhaustive, not {value!r}")
    return Effort[value.upper()]


def _members(least: int, most: int) -> Callable[[Iterable[int], str], int]:
    def convert(members: Iterable[int], name: str) -> int:
        bits = bit_set(members, name, least, most)
        if not bits:  # the library would admit all
            raise ArgumentError(f"{name} is empty; None admits all")
        return bits

    return convert


def _set_threshold(options: Pointer, rate: float) -> None:
    call(lib.options_set_real, options, Option.THRESHOLD, float(rate))


def _set_settings(options: Pointer, settings: Mapping[str, str | float]) -> None:
    for name, value in settings.items():
        call(lib.options_set_setting, options, encoded(name), encoded(str(value)))


def _set_ids(options: Pointer, ids: Integers) -> None:
    column = unsigned_array(ids, "ids")
    call(lib.options_set_ids, options, in_place(column), len(column))


def _set_calibration(options: Pointer, calibration: Calibration) -> None:
    lib.options_set_calibration(options, Calibration._checked(calibration)._held())


SETTERS: dict[str, Setter] = {
    "backend": _text(Option.BACKEND),
    "profile": _text(Option.PROFILE),
    "settings": _set_settings,
    "memory_budget": _number(Option.MEMORY_BUDGET, _signed),
    "segment_prints": _number(Option.SEGMENT_PRINTS, _signed),
    "replace": _number(Option.REPLACE_FILE, _switch),
    "top": _number(Option.TOP, _signed),
    "latent": _number(Option.LATENT, _switch),
    "rotation": _number(Option.ROTATION, _signed),
    "effort": _number(Option.EFFORT, _effort),
    "deadline": _number(Option.DEADLINE, _deadline),
    "wait": _number(Option.WAIT, _milliseconds),
    "fingers": _number(Option.FINGERS, _members(0, 10)),
    "impressions": _number(Option.IMPRESSIONS, _members(0, 255)),
    "tags_all": _number(Option.TAGS_ALL, unsigned),
    "tags_any": _number(Option.TAGS_ANY, unsigned),
    "tags_none": _number(Option.TAGS_NONE, unsigned),
    "subject": _number(Option.SUBJECT, unsigned),
    "ids": _set_ids,
    "threshold": _set_threshold,
    "calibration": _set_calibration,
    "gallery_size": _number(Option.GALLERY_SIZE, _signed),
    "shortlist": _number(Option.SHORTLIST, _switch),
    "rescored": _number(Option.RESCORED, _signed),
    "trust_fingers": _number(Option.TRUST_FINGERS, _switch),
    "format": _text(Option.FORMAT),
    "convention": _text(Option.CONVENTION),
    "resolution": _number(Option.RESOLUTION, _signed),
    "skip_bad": _number(Option.SKIP_BAD, _switch),
}


def native(values: Mapping[str, Any]) -> Pointer:
    """An fpi_options with all of `values` but the callbacks and the cancellation."""
    options = create(lib.options_release, lib.options_create, PLAIN)
    for name, value in values.items():
        if value is not None and name in SETTERS:
            SETTERS[name](options, value)
    return options


def check_names(values: Mapping[str, Any], allowed: type) -> None:
    for name in values:
        if name not in allowed.__annotations__:
            known = ", ".join(sorted(allowed.__annotations__))
            raise TypeError(f"unexpected keyword argument {name!r}; the options here are {known}")


def taken(values: Mapping[str, Any], kind: type) -> dict[str, Any]:
    """Those of `values` that belong to this kind of options."""
    return {name: value for name, value in values.items() if name in kind.__annotations__}

"""The answers to searches and comparisons."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from ._control import Control
from ._convert import copied, decoded, lent, unsigned
from ._handle import Handle, create
from ._library import lib
from .constants import MINUTIA_PAIR, SUBJECT_NONE, Decision, Flag, MatchKey, StatisticKey, Status
from .context import PLAIN, Context, chosen
from .options import CompareOptions
from .prints import Print, Prints, checked

if TYPE_CHECKING:
    from typing_extensions import Unpack

COLUMNS: dict[str, np.dtype[Any]] = {
    "ids": np.dtype(np.uint64),
    "scores": np.dtype(np.float64),
    "rates": np.dtype(np.float64),
    "flags": np.dtype(np.uint32),
    "subjects": np.dtype(np.uint64),
    "fingers": np.dtype(np.uint8),
    "tags": np.dtype(np.uint64),
}


class Candidate(NamedTuple):
    id: int
    score: float
    rate: float  # the estimated chance that some stranger scores as high
    flags: Flag
    subject: int | None
    finger: int
    tags: int
    label: str


class Statistics(NamedTuple):
    eligible: int
    shortlisted: int
    followed: int
    compared: int
    nanoseconds: int
    sequence: int
    probes: int


class Match(Handle):
    """Two prints, compared.

    The probe fits the candidate once it is mirrored (x to -x) if the flags say so, turned
    counter-clockwise about the origin by `rotation` degrees, and moved by `shift`.
    """

    @property
    def score(self) -> float:
        return self._get(MatchKey.SCORE)

    @property
    def rate(self) -> float:
        """The estimated chance that one stranger scores as high."""
        return self._get(MatchKey.RATE)

    @property
    def flags(self) -> Flag:
        return Flag(int(self._get(MatchKey.FLAGS)))

    @property
    def decision(self) -> Decision:
        return Decision(int(self._get(MatchKey.DECISION)))

    @property
    def rotation(self) -> float:
        return self._get(MatchKey.ROTATION)

    @property
    def shift(self) -> tuple[float, float]:
        return self._get(MatchKey.SHIFT_X), self._get(MatchKey.SHIFT_Y)

    @property
    def pairs(self) -> NDArray[np.uint32]:
        """Rows of a minutia's place in the probe and its place in the candidate."""
        return lent(lib.match_pairs, MINUTIA_PAIR, self._held()).view(np.uint32).reshape(-1, 2)

    @property
    def probe(self) -> Print:
        return self._print(0)

    @property
    def candidate(self) -> Print:
        return self._print(1)

    def __repr__(self) -> str:
        if self.closed:
            return "<closed Match>"
        return f"<Match of {len(self.pairs)} pairs with the score {self.score:.1f}>"

    def _get(self, key: MatchKey) -> float:
        return float(lib.match_get(self._held(), key))

    def _print(self, number: int) -> Print:
        pointer = self._held()
        return Prints._copy(lib.match_prints(pointer), [number])[0]


class Ranking(Sequence[Candidate]):
    """Candidates, best first: one by one, or as read-only arrays."""

    _listed: list[Candidate] | None = None

    @property
    def ids(self) -> NDArray[np.uint64]:
        return self._column("ids")

    @property
    def scores(self) -> NDArray[np.float64]:
        return self._column("scores")

    @property
    def rates(self) -> NDArray[np.float64]:
        return self._column("rates")

    @property
    def flags(self) -> NDArray[np.uint32]:
        return self._column("flags")

    @property
    def subjects(self) -> NDArray[np.uint64]:
        """SUBJECT_NONE stands where there is none."""
        return self._column("subjects")

    @property
    def fingers(self) -> NDArray[np.uint8]:
        return self._column("fingers")

    @property
    def tags(self) -> NDArray[np.uint64]:
        return self._column("tags")

    @property
    @abstractmethod
    def labels(self) -> list[str]: ...

    @property
    @abstractmethod
    def status(self) -> Status: ...

    @property
    @abstractmethod
    def reason(self) -> str | None: ...

    @property
    @abstractmethod
    def decision(self) -> Decision: ...

    @property
    @abstractmethod
    def statistics(self) -> Statistics: ...

    @abstractmethod
    def explain(self, place: int = 0, probe: int = 0) -> Match: ...

    @abstractmethod
    def _column(self, name: str) -> NDArray[Any]: ...

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self._candidates())

    @overload
    def __getitem__(self, place: int) -> Candidate: ...
    @overload
    def __getitem__(self, place: slice) -> list[Candidate]: ...
    def __getitem__(self, place: int | slice) -> Candidate | list[Candidate]:
        return self._candidates()[place]

    def __repr__(self) -> str:
        return f"<{len(self)} candidates: {self.reason or self.decision.text}>"

    def _candidates(self) -> list[Candidate]:
        if self._listed is None:
            ranking = self.ids.tolist(), self.scores.tolist(), self.rates.tolist()
            flags = map(Flag, self.flags.tolist())
            subjects = [None if s == SUBJECT_NONE else s for s in self.subjects.tolist()]
            others = self.fingers.tolist(), self.tags.tolist(), self.labels
            self._listed = list(map(Candidate._make, zip(*ranking, flags, subjects, *others)))
        return self._listed


class Results(Handle, Ranking):
    """The candidates of one search, and the commit that it saw. Its arrays are copies."""

    @property
    def labels(self) -> list[str]:
        pointer = self._held()
        return [decoded(lib.results_label(pointer, place)) for place in range(len(self))]

    @property
    def status(self) -> Status:
        """OK, or UNSEARCHABLE for a probe of a batch that could not be searched."""
        return Status(lib.results_status(self._held()))

    @property
    def reason(self) -> str | None:
        """Why the search did not run, if it did not."""
        text = lib.results_reason(self._held())
        return None if text is None else decoded(text)

    @property
    def decision(self) -> Decision:
        return Decision(lib.results_decision(self._held()))

    @property
    def statistics(self) -> Statistics:
        return Statistics(*(lib.results_statistic(self._held(), key) for key in StatisticKey))

    def explain(self, place: int = 0, probe: int = 0) -> Match:
        """How the candidate at `place` matches the probe, or that `probe` of a subject's."""
        places = unsigned(place, "place"), unsigned(probe, "probe")
        return Match._around(create(lib.match_release, lib.results_explain, self._held(), *places))

    def __len__(self) -> int:
        return int(lib.results_count(self._held()))

    def __repr__(self) -> str:
        return "<closed Results>" if self.closed else super().__repr__()

    def close(self) -> None:
        super().close()
        self._listed = None

    def _column(self, name: str) -> NDArray[Any]:
        pointer = self._held()
        address = getattr(lib, "results_" + name)(pointer)
        return copied(address, lib.results_count(pointer), COLUMNS[name])


def compare(
    probe: Print,
    candidate: Print,
    *,
    context: Context | None = None,
    **options: Unpack[CompareOptions],
) -> Match:
    """Compares two prints, as a search would."""
    control = Control.once(options, CompareOptions)
    home = PLAIN if context is None else chosen(context)
    with checked(probe)._prints._reading() as one, checked(candidate)._prints._reading() as other:
        arguments = home, one, probe._number, other, candidate._number, control.options
        return Match._around(create(lib.match_release, lib.compare, *arguments, run=control.run))

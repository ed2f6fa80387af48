"""The shards' answers, and their merger."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Callable, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._convert import unsigned
from ..constants import SUBJECT_NONE, Decision, Flag, Status
from ..errors import ArgumentError, NotFoundError
from ..index import Index
from ..options import CompareOptions, taken
from ..prints import Print, Prints
from ..results import COLUMNS, Match, Ranking, Results, Statistics, compare

DEFAULT_TOP = 20


class Answer(NamedTuple):
    """One shard's candidates for one probe."""

    columns: dict[str, NDArray[Any]]
    labels: list[str]
    reason: str | None
    statistics: Statistics

    @staticmethod
    def of(results: Results) -> Answer:
        columns = {name: getattr(results, name) for name in COLUMNS}
        return Answer(columns, results.labels, results.reason, results.statistics)


class Question(NamedTuple):
    probes: Prints
    by_subject: bool
    options: Mapping[str, Any]


class Lead(NamedTuple):
    """A candidate, and enough to find it again: workers keep no results."""

    question: Question
    id: int
    subject: int
    score: float
    sequence: int

    def follow(self, gallery: Index, probe: int) -> Print:
        """The candidate's print that goes with that probe."""
        probes, by_subject, asked = self.question
        options: dict[str, Any] = {**asked, "top": 1, "effort": "exhaustive", "shortlist": None}
        if by_subject and self.subject != SUBJECT_NONE:
            options["subject"] = self.subject
        else:
            options["ids"] = [self.id]
        found = (
            gallery.search_subject(probes, **options)
            if by_subject
            else gallery.search(probes[0], **options)
        )
        changed = found.statistics.sequence != self.sequence and not asked.get("shortlist")
        if not found or (changed and found[0].score != self.score):
            raise NotFoundError(f"the candidate {self.id} has been removed or replaced since")
        return found.explain(0, probe).candidate


class ClusterResults(Ranking):
    """The best candidates of all shards. It reads as Results do.

    `missing` has the cause for each shard that a partial search went without.
    """

    def __init__(
        self,
        question: Question,
        answers: Mapping[int, Answer],
        missing: Mapping[int, str],
        follow: Callable[[int, Lead, int], Print],
    ) -> None:
        self.missing = dict(missing)
        self._question, self._follow = question, follow
        self._statistics = {shard: answer.statistics for shard, answer in answers.items()}
        parts = list(answers.values())
        joined = {name: np.concatenate([part.columns[name] for part in parts]) for name in COLUMNS}
        top = question.options.get("top", DEFAULT_TOP)
        best = np.lexsort((joined["ids"], -joined["scores"]))[:top]
        self._columns = {name: column[best] for name, column in joined.items()}
        for column in self._columns.values():
            column.flags.writeable = False
        labels = [label for part in parts for label in part.labels]
        self._labels = [labels[place] for place in best]
        self._shards = np.repeat(list(answers), [len(part.labels) for part in parts])[best]
        self._reason = next((part.reason for part in parts if part.reason), None)

    @property
    def labels(self) -> list[str]:
        return list(self._labels)

    @property
    def status(self) -> Status:
        """OK, UNSEARCHABLE, or IO if shards are missing."""
        return Status.UNSEARCHABLE if self._reason else Status.IO if self.missing else Status.OK

    @property
    def reason(self) -> str | None:
        """Why the search did not run, or not everywhere."""
        lost = ", ".join(map(str, sorted(self.missing)))
        return self._reason or (f"partial: no answer from shard {lost}" if lost else None)

    @property
    def decision(self) -> Decision:
        """Never NO_HIT while a shard is missing."""
        passing = self.flags[self.flags & Flag.PASSES.value != 0]
        if len(passing):
            return Decision.EXAMINE if all(passing & Flag.LATENT.value) else Decision.HIT
        decided = self._question.options.get("threshold") and not self.reason
        return Decision.NO_HIT if decided else Decision.NONE

    @property
    def statistics(self) -> Statistics:
        """Counts are summed over the shards; the rest are the highest."""
        figures: Sequence[Sequence[int]] = list(zip(*self._statistics.values()))
        return Statistics(*map(sum, figures[:4]), *map(max, figures[4:]))

    def explain(self, place: int = 0, probe: int = 0) -> Match:
        """Asks the candidate's shard, so the cluster must still be open."""
        if unsigned(place, "place") >= len(self):
            raise ArgumentError(f"there is no candidate {place} in a list of {len(self)}")
        shard = int(self._shards[place])
        known = int(self.ids[place]), int(self.subjects[place]), float(self.scores[place])
        lead = Lead(self._question, *known, self._statistics[shard].sequence)
        candidate = self._follow(shard, lead, probe)
        options = taken(self._question.options, CompareOptions)
        return compare(self._question.probes[probe], candidate, **options)

    def __len__(self) -> int:
        return len(self._labels)

    def _column(self, name: str) -> NDArray[Any]:
        return self._columns[name]

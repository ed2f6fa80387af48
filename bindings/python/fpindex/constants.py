"""The constants of fpindex.h, and its structures as NumPy types."""

from enum import IntEnum, IntFlag

import numpy as np

from ._library import lib

MAX_MINUTIAE = 2000
MAX_COORDINATE = 16383
MAX_RIDGE_COUNTS = 65535
MAX_CORES = 15
MAX_REGION = 1000
MAX_LABEL = 4095
MAX_SUBJECT_PROBES = 32

SUBJECT_NONE = 2**64 - 1
SUBJECT_NEW = 2**64 - 2
SUBJECT_SAME = 2**64 - 3

MINUTIA = np.dtype(
    [
        ("x", "f4"),
        ("y", "f4"),
        ("angle", "f4"),
        ("quality", "u1"),
        ("type", "u1"),
        ("reserved", "u2"),
    ]
)
RIDGE_COUNT = np.dtype([("from", "u2"), ("to", "u2"), ("count", "u2")])
CORE = np.dtype([("x", "f4"), ("y", "f4"), ("angle", "f4"), ("has_angle", "u4")])
DELTA = np.dtype([("x", "f4"), ("y", "f4"), ("angles", "f4", 3), ("has_angles", "u4")])
VERTEX = np.dtype([("x", "f4"), ("y", "f4")])
MINUTIA_PAIR = np.dtype([("probe", "u4"), ("candidate", "u4")])
DUPLICATE = np.dtype([("id", "u8"), ("other", "u8"), ("score", "f8"), ("rate", "f8")])


class Status(IntEnum):
    """The outcome of a call. Each but OK has an exception class."""

    OK = 0
    ARGUMENT = 1
    MEMORY = 2
    IO = 3
    NO_SPACE = 4
    EXISTS = 5
    FORMAT = 6
    DAMAGED = 7
    VERSION = 8
    LIMIT = 9
    BACKEND = 10
    UNSEARCHABLE = 11
    CANCELLED = 12
    BUSY = 13
    DUPLICATE_ID = 14
    DEADLINE = 15
    NOT_FOUND = 16
    NO_MINUTIAE = 17

    @property
    def text(self) -> str:
        return str(lib.status_text(self).decode())


class Effort(IntEnum):
    """How much time a search spends on not missing a mate."""

    FAST = 0
    BALANCED = 1
    THOROUGH = 2
    EXHAUSTIVE = 3


class MinutiaType(IntEnum):
    UNKNOWN = 0
    ENDING = 1
    BIFURCATION = 2


class Impression(IntEnum):
    """Common impression types. Any ISO 19794-2 or ANSI/NIST code up to 255 may be given."""

    LIVE_PLAIN = 0
    LIVE_ROLLED = 1
    INKED_PLAIN = 2
    INKED_ROLLED = 3
    LATENT = 4
    UNKNOWN = 29


class Mirroring(IntEnum):
    """Whether a latent shows the finger's mirror image."""

    NO = 0
    YES = 1
    POSSIBLY = 2


class Flag(IntFlag):
    """What is known of a candidate beside its score."""

    PASSES = 1
    EXTRAPOLATED = 2
    LATENT = 4
    MIRRORED = 8


class Decision(IntEnum):
    """What a search or a comparison comes to under its threshold."""

    NONE = 0
    NO_HIT = 1
    HIT = 2
    EXAMINE = 3

    @property
    def text(self) -> str:
        return str(lib.decision_text(self).decode())


class Option(IntEnum):
    BACKEND = 1
    PROFILE = 2
    MEMORY_BUDGET = 3
    SEGMENT_PRINTS = 4
    REPLACE_FILE = 5
    TOP = 6
    LATENT = 7
    ROTATION = 8
    EFFORT = 9
    DEADLINE = 10
    WAIT = 11
    FINGERS = 12
    IMPRESSIONS = 13
    TAGS_ALL = 14
    TAGS_ANY = 15
    TAGS_NONE = 16
    SUBJECT = 17
    THRESHOLD = 18
    GALLERY_SIZE = 19
    SHORTLIST = 20
    RESCORED = 21
    TRUST_FINGERS = 22
    FORMAT = 23
    CONVENTION = 24
    RESOLUTION = 25
    SKIP_BAD = 26


class Attribute(IntEnum):
    IMPRESSION = 1
    FINGER = 2
    SUBJECT = 3
    TAGS = 4
    ID = 5
    HAS_ID = 6
    POSSIBLE_FINGERS = 7
    TILT = 8
    TILT_UNCERTAINTY = 9
    MIRRORING = 10
    WIDTH = 11
    HEIGHT = 12


class Cell(IntEnum):
    UINT8 = 1
    UINT32 = 2
    UINT64 = 3
    FLOAT = 4


class Feature(IntEnum):
    CYLINDER_CODES = 1
    CYLINDER_MASKS = 2
    CYLINDER_MINUTIAE = 3
    CLUSTER_CENTRES = 4
    TRIPLETS = 5


class IndexKey(IntEnum):
    PRINTS = 1
    UNSEARCHABLE = 2
    MINUTIAE = 3
    SEGMENTS = 4
    BYTES = 5
    FORMAT_VERSION = 6
    SEQUENCE = 7
    NEXT_ID = 8
    REMOVED = 9
    TAIL = 10
    DEAD_BYTES = 11
    LATENTS = 12
    COMPACTION_STATUS = 13


class StatisticKey(IntEnum):
    ELIGIBLE = 1
    SHORTLISTED = 2
    FOLLOWED = 3
    COMPARED = 4
    NANOSECONDS = 5
    SEQUENCE = 6
    PROBES = 7


class MatchKey(IntEnum):
    SCORE = 1
    RATE = 2
    FLAGS = 3
    DECISION = 4
    ROTATION = 5
    SHIFT_X = 6
    SHIFT_Y = 7


class CalibrationKey(IntEnum):
    LATENT_PAIRS = 1
    FULL_PAIRS = 2

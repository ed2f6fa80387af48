"""Finds a fingerprint among millions, from minutiae alone.

index = fpindex.build("gallery.fpi", "gallery.iso")
for candidate in index.search(fpindex.read("latent.iso")[0], top=5):
    print(candidate.id, candidate.score, candidate.rate)
"""

from ._library import lib as _lib
from ._control import Cancellation
from .calibration import Calibration
from .centroids import Centroids, Cylinders
from .constants import CORE, DELTA, DUPLICATE, MAX_COORDINATE, MAX_CORES, MAX_LABEL, MAX_MINUTIAE, MAX_REGION, MAX_RIDGE_COUNTS, MAX_SUBJECT_PROBES, MINUTIA, RIDGE_COUNT, SUBJECT_NEW, SUBJECT_NONE, SUBJECT_SAME, VERTEX, Decision, Effort, Flag, Impression, MinutiaType, Mirroring, Status
from .context import Context
from .errors import Error, ArgumentError, ClosedError, InUseError, OutOfMemoryError, FileError, MissingFileError, AccessError, NoSpaceError, ExistsError, FormatError, DamagedError, VersionError, LimitError, BackendError, UnsearchableError, CancelledError, BusyError, DuplicateIdError, DeadlineError, NotFoundError, NoMinutiaeError
from .index import Index, Info, Query
from .prints import Print, Prints
from .results import Candidate, Match, Results, Statistics, compare
from .templates import Exporter, InputWarning, Reader, read, read_mates, to_bytes, write
from .writer import Writer, build, compact

__version__: str = _lib.version().decode()

__all__ = ['Cancellation', 'Calibration', 'Centroids', 'Cylinders', 'CORE', 'DELTA', 'DUPLICATE', 'MAX_COORDINATE', 'MAX_CORES', 'MAX_LABEL', 'MAX_MINUTIAE', 'MAX_REGION', 'MAX_RIDGE_COUNTS', 'MAX_SUBJECT_PROBES', 'MINUTIA', 'RIDGE_COUNT', 'SUBJECT_NEW', 'SUBJECT_NONE', 'SUBJECT_SAME', 'VERTEX', 'Decision', 'Effort', 'Flag', 'Impression', 'MinutiaType', 'Mirroring', 'Status', 'Context', 'Error', 'ArgumentError', 'ClosedError', 'InUseError', 'OutOfMemoryError', 'FileError', 'MissingFileError', 'AccessError', 'NoSpaceError', 'ExistsError', 'FormatError', 'DamagedError', 'VersionError', 'LimitError', 'BackendError', 'UnsearchableError', 'CancelledError', 'BusyError', 'DuplicateIdError', 'DeadlineError', 'NotFoundError', 'NoMinutiaeError', 'Index', 'Info', 'Query', 'Print', 'Prints', 'Candidate', 'Match', 'Results', 'Statistics', 'compare', 'Exporter', 'InputWarning', 'Reader', 'read', 'read_mates', 'to_bytes', 'write', 'Writer', 'build', 'compact']

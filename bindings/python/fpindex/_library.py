"""The shared library, and the C types of fpindex.h."""

from __future__ import annotations

import ctypes
import os
from typing import Any

TYPES = {
    "v": None,
    "s": ctypes.c_int32,
    "u": ctypes.c_uint32,
    "I": ctypes.c_int64,
    "U": ctypes.c_uint64,
    "z": ctypes.c_size_t,
    "d": ctypes.c_double,
    "t": ctypes.c_char_p,
    "p": ctypes.c_void_p,
}

# Each function's result and arguments, in the letters of TYPES.
SIGNATURES = {
    "version": "t:",
    "status_text": "t:s",
    "context_create": "s:pupp",
    "context_release": "v:p",
    "context_simd": "t:p",
    "context_threads": "u:p",
    "context_load_plugin": "s:ptp",
    "cancellation_create": "s:ppp",
    "cancellation_request": "v:p",
    "cancellation_release": "v:p",
    "options_create": "s:ppp",
    "options_release": "v:p",
    "options_set": "s:puIp",
    "options_set_real": "s:pudp",
    "options_set_text": "s:putp",
    "options_set_setting": "s:pttp",
    "options_set_progress": "v:ppp",
    "options_set_cancellation": "v:pp",
    "options_set_ids": "s:ppzp",
    "options_set_predicate": "v:ppp",
    "options_set_rescorer": "v:ppp",
    "prints_create": "s:ppp",
    "prints_release": "v:p",
    "prints_clear": "v:p",
    "prints_count": "z:p",
    "prints_append": "s:ppzp",
    "prints_append_rows": "s:ppupzpp",
    "prints_append_copy": "s:ppzp",
    "prints_set_ridge_counts": "s:ppzp",
    "prints_set_cores": "s:ppzp",
    "prints_set_deltas": "s:ppzp",
    "prints_set_region": "s:ppzp",
    "prints_set_label": "s:pztp",
    "prints_set": "s:pzuUp",
    "prints_get": "U:pzu",
    "prints_set_many": "s:pzzupp",
    "prints_get_many": "s:pzzupp",
    "prints_number": "s:pppp",
    "prints_minutiae": "p:pzp",
    "prints_ridge_counts": "p:pzp",
    "prints_cores": "p:pzp",
    "prints_deltas": "p:pzp",
    "prints_region": "p:pzp",
    "prints_label": "t:pz",
    "prints_fault": "t:pz",
    "prints_defect": "t:pz",
    "reader_open": "s:ptppp",
    "reader_open_many": "s:ppztppp",
    "reader_open_buffer": "s:ppztppp",
    "reader_read": "s:ppzp",
    "reader_offset": "U:p",
    "reader_size": "U:p",
    "reader_note": "t:pz",
    "reader_release": "v:p",
    "exporter_create": "s:ptppp",
    "exporter_add": "s:ppp",
    "exporter_take": "p:pp",
    "exporter_commit": "s:pp",
    "exporter_release": "v:p",
    "label_to_cell": "z:ttz",
    "array_cells": "p:pppp",
    "array_release": "v:p",
    "mates_load": "s:ptpp",
    "ids_load": "s:ptpp",
    "centroids_train": "s:ppppp",
    "centroids_save": "s:ptpp",
    "centroids_load": "s:ptpp",
    "centroids_backend": "t:p",
    "centroids_profile": "t:p",
    "centroids_settings": "t:p",
    "centroids_features": "s:pupzpp",
    "centroids_release": "v:p",
    "writer_create": "s:ptpppp",
    "writer_open": "s:ptppp",
    "writer_set_control": "v:pp",
    "writer_get": "s:pupp",
    "writer_add": "s:pppp",
    "writer_next_ids": "s:pppp",
    "writer_replace": "s:pppp",
    "writer_remove": "s:ppzp",
    "writer_remove_subject": "s:pUp",
    "writer_set_sequence": "v:pU",
    "writer_commit": "s:pp",
    "writer_release": "v:p",
    "compact": "s:ptpp",
    "index_open": "s:ptpp",
    "index_open_buffer": "s:ppzpp",
    "index_build": "s:ppppppp",
    "index_join": "s:pzpp",
    "index_pin": "s:ppp",
    "index_save": "s:ptpp",
    "index_warm": "s:ppp",
    "index_count": "s:pppp",
    "index_ids": "s:pppp",
    "index_read": "s:ppzpp",
    "index_get": "s:pupp",
    "index_centroids": "s:ppp",
    "index_verify": "s:ppp",
    "index_release": "v:p",
    "query_create": "s:pppp",
    "query_set_options": "v:pp",
    "query_set_print": "s:ppzp",
    "query_release": "v:p",
    "search": "s:pppp",
    "search_batch": "s:ppppp",
    "search_subject": "s:ppppp",
    "decision_text": "t:u",
    "results_status": "s:p",
    "results_reason": "t:p",
    "results_decision": "u:p",
    "results_statistic": "U:pu",
    "results_count": "z:p",
    "results_ids": "p:p",
    "results_scores": "p:p",
    "results_rates": "p:p",
    "results_flags": "p:p",
    "results_subjects": "p:p",
    "results_tags": "p:p",
    "results_fingers": "p:p",
    "results_label": "t:pz",
    "results_explain": "s:pzzpp",
    "results_release": "v:p",
    "compare": "s:ppzpzppp",
    "match_get": "d:pu",
    "match_pairs": "p:pp",
    "match_prints": "p:p",
    "match_release": "v:p",
    "calibrate": "s:pppzppp",
    "calibration_get": "U:pu",
    "calibration_save": "s:ptpp",
    "calibration_load": "s:ptpp",
    "options_set_calibration": "v:pp",
    "calibration_release": "v:p",
    "dedupe": "s:ppzppp",
    "dedupe_new": "s:pppppp",
    "duplicates_pairs": "p:pp",
    "duplicates_release": "v:p",
}


class Cause(ctypes.Structure):
    """An fpi_error."""

    _fields_ = (
        ("status", ctypes.c_int32),
        ("system_code", ctypes.c_int32),
        ("message", ctypes.c_char * 1016),
    )


class Library:
    """Gives fpi_NAME as the attribute NAME. A call releases the GIL."""

    def __init__(self, path: str) -> None:
        self._shared = ctypes.CDLL(path)

    def __getattr__(self, name: str) -> Any:
        function = getattr(self._shared, "fpi_" + name)
        result, arguments = SIGNATURES[name].split(":")
        function.restype = TYPES[result]
        function.argtypes = [TYPES[letter] for letter in arguments]
        setattr(self, name, function)
        return function


OWN_LIBRARY = os.path.join(os.path.dirname(__file__), "libfpindex.so")
lib = Library(os.environ.get("FPINDEX_LIBRARY") or OWN_LIBRARY)

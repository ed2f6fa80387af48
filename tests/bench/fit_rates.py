"""The built-in false-alarm rates: the library's own calibration, run on real strangers."""

import tempfile
from pathlib import Path

import fpindex
import numpy as np
from fit_inspector import loaded
from fit_prints import Print

CURVES_OFFSET = 8192
CURVE = np.dtype([("pairs", "<u8"), ("knots", "<u8"), ("scores", "<f8", 40)])


def rates_text(queries: list[Print], gallery: list[Print], twins: set[frozenset[int]]) -> str:
    """A finger is no stranger to its twin under another label, nor to its own mirror image."""
    fingers = np.array([max(one.finger, -1 - one.finger) for one in gallery])
    mates = [
        (number, int(other))
        for number, query in enumerate(queries)
        for finger in {query.finger}.union(*(pair for pair in twins if query.finger in pair))
        for other in np.flatnonzero(fingers == finger)
    ]
    index = fpindex.Index.from_prints(loaded(gallery))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rates"
        index.calibrate(loaded(queries), mates, effort="exhaustive").save(path)
        curves = np.fromfile(path, CURVE, 2, offset=CURVES_OFFSET)
    rows = (
        f"{{{pairs}, {knots}, {{{', '.join(f'{score:.3f}' for score in scores[:knots])}}}}}"
        for pairs, knots, scores in curves
    )
    return f"const fpi_rate_curve fpi_fitted_rates[FPI_PAIR_KINDS] = {{{', '.join(rows)}}};"

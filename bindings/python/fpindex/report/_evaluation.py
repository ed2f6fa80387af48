"""The report of an evaluation. It draws what `fpindex eval` measured, and measures nothing."""

from __future__ import annotations

import io
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .._convert import Path
from ..errors import ArgumentError, FormatError
from ._page import data_url, table, text, write_page

Figures = Mapping[str, Any]
Curve = list[tuple[float, float]]
COLOURS = ("#1d5c96", "#d55e00", "#009e73", "#aa4499", "#e69f00", "#56b4e9", "#555555", "#882255")


class Plot(NamedTuple):
    curve: str
    x: str
    title: str
    x_title: str
    y_title: str
    meaning: str


PLOTS = (
    Plot(
        "hit_rate",
        "rank",
        "Hit rate by rank",
        "Rank",
        "Hit rate",
        "The share of queries whose mate is listed at this rank or better. Higher is better.",
    ),
    Plot(
        "error",
        "penetration",
        "Error against penetration",
        "Penetration",
        "Error",
        "The share of mates missing from this part of the gallery. Lower is better.",
    ),
    Plot(
        "fnir",
        "fpir",
        "FNIR against FPIR",
        "FPIR",
        "FNIR",
        "As the threshold moves: the share of mates that do not pass, against the share of searches"
        " in which a stranger does. Lower is better.",
    ),
)
COLUMNS = {
    "Prints": ("prints", "{:,}"),
    "Queries with a mate": ("mated_queries", "{:,}"),
    "Mate first": ("hit_rate_1", "{:.1f}%"),
    "FNIR at 10% FPIR": ("fnir_10", "{:.1f}%"),
    "At 1%": ("fnir_1", "{:.1f}%"),
    "At 0.1%": ("fnir_0.1", "{:.1f}%"),
}


class Run(NamedTuple):
    swatch: str
    name: str
    cells: list[str]
    curves: dict[Plot, Curve]
    strangers: str


def _run(name: str, figures: Figures, colour: str) -> Run:
    try:
        curves = {
            plot: [(float(p[plot.x]), float(p[plot.curve])) for p in figures["curves"][plot.curve]]
            for plot in PLOTS
        }
        values = [(figures.get(key), form) for key, form in COLUMNS.values()]
        cells = [text(f"{figures['backend']}, {figures['profile']}")]
        cells += ["–" if value is None else form.format(value) for value, form in values]  # noqa: RUF001
        strangers = f"{figures['nonmated_searches']:,} {text(figures['fpir_from'])}"
    except (KeyError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise FormatError(
            f"{name}: not the output of fpindex eval --format json: {cause}"
        ) from None
    swatch = f'<span class=swatch style="background:{colour}"></span>'
    return Run(swatch, f"<bdi>{text(name)}</bdi>", cells, curves, strangers)


def _picture(plot: Plot, curves: list[Curve]) -> str:
    """No words of the user's go in, which matplotlib would read as mathematics."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator, NullFormatter

    figure = Figure(figsize=(8.6, 3.5), layout="constrained")
    axes = figure.subplots()
    # A logarithmic axis has no 0, so a staircase that starts there comes in from the edge.
    positive = [x for curve in curves for x, _ in curve if x > 0] or [100]
    edge = min(positive) / (2 if plot.curve == "fnir" else 1)
    end = 100 if plot.curve == "fnir" else max(*positive, 2 * edge)
    for curve, colour in zip(curves, COLOURS):
        xs, ys = [max(x, edge) for x, _ in curve], [y for _, y in curve]
        style: dict[str, Any] = {"color": colour, "linewidth": 2, "clip_on": False}
        axes.step(
            xs, ys, where="post", marker="o", markersize=4, markevery=[0, -1][: len(xs)], **style
        )
    axes.set(xscale="log", xlim=(edge, end), xlabel=plot.x_title, ylabel=plot.y_title)
    low, high = axes.get_ylim()
    axes.set_ylim(
        *((max(low - 5, 0), 100) if plot.curve == "hit_rate" else (0, min(high + 5, 100)))
    )
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if end / edge <= 3000 else (1,)))
    axes.xaxis.set_major_formatter("{x:,.10g}" + ("" if plot.x == "rank" else "%"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter("{x:g}%")
    axes.grid(color="#e6eaef")
    axes.tick_params(which="both", length=0, pad=6, labelcolor="#5b6675")
    axes.spines[:].set_visible(False)
    content = io.BytesIO()
    figure.savefig(content, format="svg")
    return data_url("image/svg+xml", content.getvalue())


def _sections(runs: list[Run]) -> Iterator[str]:
    rows = ([run.swatch + run.name, *run.cells] for run in runs)
    yield f"<section><h2>Summary</h2>{table(['Run', 'Method', *COLUMNS], rows, words=(0, 1))}"
    yield "</section>"
    for plot in PLOTS:
        shown = [run for run in runs if run.curves[plot]]
        yield f"<section><h2>{plot.title}</h2><div class=soft>{plot.meaning}</div>"
        if shown:
            source = _picture(plot, [run.curves[plot] for run in runs])
            yield f'<img class=plot alt="{plot.title}" src="{source}">'
        else:
            yield "<p>This was not measured."
        yield "<div class=heading>"
        for run in shown:
            basis = f", FPIR from {run.strangers}" if plot.curve == "fnir" else ""
            yield f"<span class=soft>{run.swatch}{run.name}{basis}</span>"
        yield "</div></section>"


def write_evaluation(
    path: Path,
    runs: Mapping[str, Figures],
    *,
    title: str = "Fingerprint search accuracy",
    replace: bool = False,
) -> None:
    """Plots up to eight named `runs` of `fpindex eval --format json` as HTML, with mode 0600."""
    if "curves" in runs and "backend" in runs:
        raise ArgumentError('the figures need a name, as in {"default": figures}')
    if not 1 <= len(runs) <= len(COLOURS):
        raise ArgumentError(f"a report holds 1 to {len(COLOURS)} runs, not {len(runs)}")
    parsed = [_run(name, figures, colour) for (name, figures), colour in zip(runs.items(), COLOURS)]
    write_page(path, title, _sections(parsed), replace)

"""What the figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK, GREY = COLOURS
_MARKERS = "os^DvP*X"


def new_panels(width: float, height: float, *grid: int, **options: Any) -> tuple[Figure, Any]:
    """A figure of so many inches, and its `subplots`."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(*grid, **options)


def plot_band(axes: Axes, x: Any, estimates: Any, series: int, label: str, **style: Any) -> None:
    """A line in the colour and marker of its series, over the band of its intervals."""
    value, low, high = np.transpose(estimates)
    style.setdefault("marker", _MARKERS[series])
    axes.plot(x, value, color=COLOURS[series], markersize=4, label=label, **style)
    axes.fill_between(x, low, high, color=COLOURS[series], alpha=0.15, lw=0)


def plot_intervals(axes: Axes, names: Sequence[str], estimates: Any, colours: Any) -> None:
    """A row for each estimate, from the top down: a dot on its interval."""
    (value, low, high), rows = np.transpose(estimates), range(len(names))
    axes.hlines(rows, low, high, colours)
    axes.scatter(value, rows, 20, colours)
    axes.set_yticks(rows, names, parse_math=False)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.spines[["top", "right"]].set_visible(False)


def plot_cells(axes: Axes, title: str, values: np.ndarray, form: str, **limits: Any) -> Any:
    """A heat map with each value written in its cell. Returns the image."""
    image: Any = axes.imshow(values, cmap="Blues", aspect="auto", **limits)
    for (row, column), value in np.ndenumerate(values):
        ink = "white" if image.norm(value) > 0.6 else "black"
        axes.text(column, row, format(value, form), ha="center", va="center", color=ink)
    axes.set_title(title, fontsize=11, parse_math=False)
    return image


def add_legend(figure: Figure, place: Any = "outside upper center") -> None:
    """The first panel's legend, in a row above all panels."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc=place, ncols=len(labels), frameon=False)

"""What the studies' tables and figures share."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from norm_baselines.colours import COLOURS
from norm_baselines.intervals import Estimate

_MARKERS = "os^DvP*X"
_ENDS = ("", "_low", "_high")


def columns(**estimates: Estimate) -> dict[str, float]:
    """Three columns for each estimate: `<name>`, `<name>_low` and `<name>_high`."""
    return {name + end: each[i] for name, each in estimates.items() for i, end in enumerate(_ENDS)}


def band(rows: pd.DataFrame, name: str) -> np.ndarray:
    """An estimate's three columns."""
    return rows[[name + end for end in _ENDS]].to_numpy()


def written(rows: pd.DataFrame, name: str, form: str) -> list[str]:
    """Such as "0.52 (0.49 to 0.55)"."""
    return [format(Estimate(*row), form) for row in band(rows, name)]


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


def plot_shares(axes: Axes, title: str, shares: np.ndarray, darkest: float) -> None:
    """A heat map with each share written in percent."""
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=darkest, aspect="auto")
    for (row, column), share in np.ndenumerate(shares):
        ink = "white" if share > 0.6 * darkest else "black"
        axes.text(column, row, f"{100 * share:.0f}", ha="center", va="center", color=ink)
    axes.set_title(title, fontsize=11)


def add_legend(figure: Figure, place: Any = "outside upper center") -> None:
    """The first panel's legend, in a row above all panels."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc=place, ncols=len(labels), frameon=False)

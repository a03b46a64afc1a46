"""The benchmark's plots."""

import pandas as pd
from matplotlib.figure import Figure

from norm_baselines.plotting import BLUE, GREY, VERMILION, new_panels, plot_cells, plot_intervals

LOWEST = -1.5  # Scores have no lower limit. A lower one is drawn at the edge, with its value.


def by_scenario(scores: pd.DataFrame, label: str) -> Figure:
    """Each scenario's score, a panel for each suite and split."""
    figure = _panels(scores.reset_index(), "scenario", "score", None)
    figure.suptitle(label, parse_math=False)
    figure.supxlabel("Score, with its 95% interval (0: floor, 1: ceiling)", fontsize="medium")
    return figure


def ranking(comparison: pd.DataFrame, own: str | None = None) -> Figure:
    """Each policy's mean, a panel for each suite and split."""
    means = comparison.assign(low=comparison["mean_low"], high=comparison["mean_high"])
    figure = _panels(means, "policy", "mean", own)
    figure.supxlabel("Mean score, with its 95% interval", fontsize="medium")
    return figure


def adaptation(curves: pd.DataFrame, label: str) -> Figure:
    """The reward in each round, a panel for each scenario."""
    parts = curves.groupby("scenario", sort=False)
    across = min(len(parts), 4)
    down = -(-len(parts) // across)
    figure, panels = new_panels(3 * across + 0.5, 1.8 * down + 0.8, down, across, squeeze=False)
    for axes, (name, rows) in zip(panels.flat, parts, strict=False):
        axes.plot(rows["round"], rows["reward"], color=BLUE, marker=".", markersize=3)
        axes.set_title(_short(str(name)), size="medium", parse_math=False)
    for axes in panels.flat[len(parts) :]:
        axes.remove()
    figure.suptitle(label, parse_math=False)
    figure.supxlabel("Round", fontsize="medium")
    figure.supylabel("Mean focal reward", fontsize="medium")
    return figure


def heat_map(matrix: pd.DataFrame, title: str) -> Figure:
    """A cross-play matrix, with the value in each cell."""
    side = 3.2 + 0.5 * len(matrix)
    figure, axes = new_panels(side + 1.5, side)
    image = plot_cells(axes, title, matrix.to_numpy(), ".3g")
    figure.colorbar(image, label="Mean return of the row policy", shrink=0.8)
    places, names = range(len(matrix)), [_short(name) for name in matrix.index]
    axes.set_xticks(places, names, rotation=35, ha="right", parse_math=False)
    axes.set_yticks(places, names, parse_math=False)
    axes.set(xlabel="Odd seats", ylabel="Even seats")
    return figure


def _panels(table: pd.DataFrame, names: str, values: str, own: str | None) -> Figure:
    parts = table.groupby(["suite", "split"], sort=False)
    size = 5 * len(parts) + 0.5, 1.3 + 0.26 * parts.size().max()
    figure, panels = new_panels(*size, 1, len(parts), squeeze=False)
    for axes, ((suite, split), rows) in zip(panels[0], parts, strict=True):
        axes.set_title(f"The {suite} suite, {split} split", size="medium")
        axes.vlines((0, 1), -1, len(rows), GREY, ":", linewidth=0.8)
        colours = [VERMILION if name == own else BLUE for name in rows[names]]
        estimates = rows[[values, "low", "high"]].clip(lower=LOWEST)
        plot_intervals(axes, list(map(_short, rows[names])), estimates.to_numpy(), colours)
        for place, value in enumerate(rows[values]):
            if value < LOWEST:
                axes.text(LOWEST + 0.07, place, f"{value:.1f}", va="center", size="small")
    return figure


def _short(name: str) -> str:
    """Paths differ at their ends."""
    return name if len(name) <= 32 else f"...{name[-29:]}"

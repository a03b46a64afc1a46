"""Heat maps and learning curves."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator, PercentFormatter

from norm_baselines.intervals import band
from norm_baselines.plotting import add_legend, new_panels, plot_band, plot_cells
from norm_baselines.studies.hao2015.experiment import GAMES, LEARNERS, NETWORKS

# Each learner's place in `COLOURS`, so that related learners get related shades.
_SERIES = dict(zip(LEARNERS, (0, 5, 1, 4, 2, 3, 7, 6), strict=True))


def heat_map(cells: pd.DataFrame, measure: str, learners: Sequence[str]) -> Figure:
    """A share in percent, with a panel for each game."""
    figure, panels = new_panels(10, 1.4 + 0.33 * len(learners), 1, len(GAMES), sharey=True)
    shares = cells.pivot(index=["game", "learner"], columns="network", values=measure)
    for axes, game in zip(panels, GAMES, strict=True):
        grid = shares.loc[game].loc[list(learners), list(NETWORKS)].to_numpy()
        plot_cells(axes, game, 100 * grid, ".0f", vmin=0, vmax=115)
        axes.set_xticks(range(len(NETWORKS)), NETWORKS, rotation=40, ha="right", fontsize=9)
        axes.set_yticks(range(len(learners)), learners)
    return figure


def learning_curves(
    curves: pd.DataFrame, learners: Sequence[str], networks: Sequence[str]
) -> Figure:
    """Agreement on a norm against games played."""
    names = {"games": "x", "norm_agreement": "y", "low": "y_low", "high": "y_high"}
    lines = curves[curves["games"] >= 600].rename(columns=names)
    return _panels(lines, learners, networks, "games played", "agents on one norm")


def by_horizon(cells: pd.DataFrame, learners: Sequence[str]) -> Figure:
    """The share of runs that succeed against the length of a run."""
    names = {"horizon": "x", "success": "y", "success_low": "y_low", "success_high": "y_high"}
    lines = cells.rename(columns=names)
    return _panels(lines, learners, list(NETWORKS), "rounds in a run", "runs that succeed", ".")


def _panels(
    lines: pd.DataFrame,
    learners: Sequence[str],
    networks: Sequence[str],
    x_label: str,
    y_label: str,
    marker: str = "",
) -> Figure:
    """A share `y` and its interval against `x`, with a panel for each network and game."""
    height = 1.2 + 1.7 * len(networks)
    figure = Figure(figsize=(10, height))
    figure.subplots_adjust(0.1, 0.6 / height, 0.99, 1 - 0.65 / height, 0.07, 0.12)
    panels = figure.subplots(len(networks), len(GAMES), sharex=True, sharey=True, squeeze=False)
    cells = lines.groupby(["learner", "game", "network"])
    for row, network in zip(panels, networks, strict=True):
        row[0].set_ylabel(network)
        for axes, game in zip(row, GAMES, strict=True):
            for learner in learners:
                line = cells.get_group((learner, game, network))
                style = {"marker": marker, "linestyle": "--" if "_g" in learner else "-"}
                plot_band(axes, line["x"], band(line, "y"), _SERIES[learner], learner, **style)
    for axes, game in zip(panels[0], GAMES, strict=True):
        axes.set_title(game, fontsize=11)
    first = panels[0, 0]
    first.set(xscale="log", ylim=(-0.04, 1.04), yticks=[0, 0.5, 1])
    first.xaxis.set(major_formatter=EngFormatter(sep=""), minor_locator=NullLocator())
    first.yaxis.set_major_formatter(PercentFormatter(1))
    add_legend(figure, "upper center")
    figure.supxlabel(x_label, fontsize=11)
    figure.supylabel(y_label, x=0.005, fontsize=11)
    return figure

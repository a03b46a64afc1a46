"""The studies. Each is a module with a line in `STUDIES`, and two functions:

- `plan(settings)` gives the work: a sweep, as a dict with a sweep file's keys, or a list of
  independent, picklable jobs. If the jobs resume from files in the folder, `KEEPS` names those.
- `report(settings, results)` makes a `Report` of the sweep's table, or of what the jobs returned,
  in their order.
"""

from pathlib import Path
from typing import NamedTuple

# Each study's module, and the optional settings that it takes.
STUDIES = {
    "hao2015": (".hao2015", ["runs"]),
    "ho2016": (".ho2016", []),
    "convergence": (".convergence", []),
    "committed_minority": (".committed_minority", []),
    "even_split": (".even_split", []),
    "mixed_features": (".mixed_features", []),
    "momentum": (".momentum", ["runs", "only"]),
    "sb3_baselines": ("..sb3.baselines", ["runs", "only"]),
}


class Settings(NamedTuple):
    """How to run a study."""

    quick: bool = False  # Asks for a rough result in a few seconds.
    seed: int = 0  # What the runs' seeds derive from.
    runs: int | None = None  # Replaces the usual number of runs of each condition.
    only: list[str] | None = None  # Names the parts to run, if not all.
    out: Path = Path()

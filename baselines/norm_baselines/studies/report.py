"""What a study gives back. All text is plain text: it is escaped where it goes into HTML."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import matplotlib.figure
import pandas as pd

Outcome = Literal["holds", "partly holds", "fails"]


class Verdict(NamedTuple):
    """One claim of a paper, judged from the runs. `evidence` gives the deciding numbers."""

    claim: str
    outcome: Outcome
    evidence: str


class Heading(NamedTuple):
    """Begins a section."""

    text: str


class Table(NamedTuple):
    """Shown and saved (`<name>.csv`) as it is, without the index, so round or format it first.

    A `folded` table shows only its caption, until the reader opens it.
    """

    name: str
    caption: str
    frame: pd.DataFrame
    folded: bool = False


class Figure(NamedTuple):
    """Embedded and saved (`<name>.png`). Build it with `plotting.new_panels`, not pyplot."""

    name: str
    caption: str
    figure: matplotlib.figure.Figure


Parts = Sequence[str | Heading | Table | Figure]  # In reading order. A string is a paragraph.


class Report(NamedTuple):
    """One study's findings."""

    title: str  # The study's, or its paper's.
    parts: Parts
    results: Mapping[str, pd.DataFrame] = {}  # Not shown. Each is saved as `<name>.csv`.
    citation: str = ""  # The paper's authors, venue and year.
    summary: str = ""  # What was run, in a sentence or two.
    verdicts: Sequence[Verdict] = ()
    prefix: str = ""  # Begins the name of each file, such as "hao2015/" for a folder of its own.


def outcome_of(checks: Iterable[bool]) -> Outcome:
    """A claim holds if all its checks pass, and fails if none does or there is none."""
    passed = list(checks)
    if not any(passed):
        return "fails"
    return "holds" if all(passed) else "partly holds"

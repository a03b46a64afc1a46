"""Where reports go: the terminal, `report.html`, and a file for each table and figure."""

import json
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from norm_baselines.files import as_png, claim_folder, write_files
from norm_baselines.studies import Settings
from norm_baselines.studies.report import Figure, Report, Table
from norm_baselines.terminal import print_table
from norm_envs import InputError, __version__, list_envs

FORMAT = "norm-envs reproduction 1"
MANIFEST, PAGE = "reproduction.json", "report.html"


def claim(
    names: Iterable[str], settings: Settings, kept: Sequence[str] = ()
) -> AbstractContextManager[None]:
    """Hold the folder, unless a run would lose results that it does not make again.

    It replaces its own studies: from a quick run, from the same settings, or from `kept` files.
    """
    out = settings.out

    def own() -> list[Path]:
        studies, before, files = _earlier(out)
        lost = ", ".join(sorted(studies - set(names)))
        if files and not (lost or kept or before.get("quick") or before == _record(settings)):
            given = (f"{key} {value}" for key, value in before.items() if value or key == "seed")
            lost = f"a full run with {', '.join(given)}"
        if lost:
            raise InputError(f"{out} holds the results of {lost}. Choose another folder.")
        return [*files, *(out / name for name in kept)]

    return claim_folder(out, "study", own)


def write_reports(reports: Mapping[str, Report], settings: Settings) -> None:
    """Replace the earlier reports in a claimed folder."""
    files: dict[str, Any] = {}
    for report in reports.values():
        frames = {"verdicts": pd.DataFrame(report.verdicts)} if report.verdicts else {}
        frames |= report.results
        frames |= {part.name: part.frame for part in report.parts if isinstance(part, Table)}
        files |= {f"{report.prefix}{name}.csv": frame for name, frame in frames.items()}
        figures = [part for part in report.parts if isinstance(part, Figure)]
        files |= {f"{report.prefix}{part.name}.png": as_png(part.figure) for part in figures}
    template = jinja2.Template(
        Path(__file__).with_name("report.html.jinja").read_text("utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    page = template.render(
        reports=reports, files=files, settings=settings, version=__version__, b64encode=b64encode
    )
    manifest = {
        "format": FORMAT,
        "version": __version__,
        "envs": list_envs(),
        "papers": list(reports),
        "settings": _record(settings),
        "files": [PAGE, *files],
    }
    out = settings.out
    for path in _earlier(out)[2].intersection(out.rglob("*")) - {out / MANIFEST}:
        path.unlink()
    # The manifest comes first, so that an interrupted folder is still known as ours.
    write_files(out, {MANIFEST: json.dumps(manifest, indent=2), **files, PAGE: page})


def print_reports(reports: Mapping[str, Report], settings: Settings) -> None:
    """Print each report's verdicts or, where it has none, its tables and paragraphs."""
    for report in reports.values():
        if report.verdicts:
            print_table(report.citation, ["claim", "verdict", "evidence"], report.verdicts)
            continue
        for part in report.parts:
            if isinstance(part, Table):
                print_table(part.caption, list(part.frame), part.frame.itertuples(index=False))
            elif isinstance(part, str):
                print(part)
    if settings.quick:
        print("A quick run has too few samples to judge a claim.")
    print(f"Report: {settings.out / PAGE}")


def _record(settings: Settings) -> dict[str, Any]:
    record = {"quick": settings.quick, "seed": settings.seed, "runs": settings.runs}
    return record | ({"only": settings.only} if settings.only else {})


def _earlier(out: Path) -> tuple[set[str], dict[str, Any], set[Path]]:
    """The studies, settings and files in the folder's manifest, if it has one of ours."""
    try:
        earlier = json.loads((out / MANIFEST).read_bytes())
        files = {out / name for name in (MANIFEST, *earlier["files"])}
        if earlier["format"] == FORMAT:
            return set(earlier["papers"]), dict(earlier["settings"]), files
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        pass
    return set(), {}, set()

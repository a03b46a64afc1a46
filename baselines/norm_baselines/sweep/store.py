"""A sweep's folder: `sweep.json` defines it, `batches/` holds the work done, the CSVs follow.

Whatever changes here, `load_results` must go on reading every released format version.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from norm_baselines.files import claim_folder, write_atomically
from norm_baselines.sweep.cell import PARTS
from norm_baselines.sweep.plan import Record, seed_batches
from norm_envs import InputError

FORMAT_VERSION = 1
MANIFEST = "sweep.json"
KEY_COLUMNS = ("cell", "name", *PARTS, "run", "seed", "batch", "format_version")

Columns = dict[str, list[Any]]  # A batch's measures, each with a value for every seed.


class Store:
    """The stored batches of one sweep."""

    def __init__(self, folder: Path, records: Sequence[Record]) -> None:
        self.folder, self.records = folder, records
        self._ids = [_identify(record) for record in records]

    @contextlib.contextmanager
    def claim(self) -> Iterator[None]:
        """Hold the folder, which must be new, empty or this sweep's. A killed holder lets go."""
        with claim_folder(self.folder, "sweep", self._own_files):
            if not (self.folder / MANIFEST).exists():
                cells = ",\n".join(json.dumps(record) for record in self.records)
                text = f'{{"format_version": {FORMAT_VERSION}, "cells": [\n{cells}\n]}}\n'
                write_atomically(self.folder / MANIFEST, text)
            (self.folder / "batches").mkdir(exist_ok=True)
            yield

    def save(self, cell: int, batch: int, columns: Columns) -> None:
        """Keep a finished batch."""
        content = {"id": [self._ids[cell], batch], "columns": columns}
        write_atomically(self._path(cell, batch), json.dumps(content) + "\n")

    def load(self, cell: int, batch: int) -> Columns | None:
        """A finished batch, or None."""
        if not (path := self._path(cell, batch)).exists():
            return None
        content = _read_json(path)
        if content.get("id") != [self._ids[cell], batch] or "columns" not in content:
            raise InputError(f"{path} does not belong to this sweep. Move it away and run again.")
        return content["columns"]

    def table(self) -> pd.DataFrame:
        """A row for each run of each complete cell. Part of a cell could be a biased sample."""
        frames = []
        for cell, record in enumerate(self.records):
            batches = [self.load(cell, batch) for batch in range(len(seed_batches(record)))]
            if None not in batches:
                frames.append(_rows(cell, record, batches))
        if not frames:
            return pd.DataFrame(columns=list(KEY_COLUMNS))
        table = pd.concat(frames, ignore_index=True)
        others = list(table.columns.drop(list(KEY_COLUMNS)))
        options = [name for part in PARTS for name in others if name.startswith(f"{part}.")]
        measures = [name for name in others if name not in options]
        return table[[*KEY_COLUMNS[:-1], *options, *measures, KEY_COLUMNS[-1]]]

    def _path(self, cell: int, batch: int) -> Path:
        return self.folder / "batches" / f"{cell:04d}-{batch:05d}.json"

    def _own_files(self) -> list[Path]:
        if not (self.folder / MANIFEST).exists():
            return []
        stored = _read_records(self.folder)
        if list(map(_identify, stored)) != self._ids:
            raise InputError(
                f"{self.folder} holds the results of another sweep: "
                f"{_difference(stored, self.records)}. Choose another folder."
            )
        return [self.folder]


def load_results(folder: str | os.PathLike[str]) -> pd.DataFrame:
    """The table of `results.csv`, with exact numbers and text. It also reads a running sweep."""
    return Store(Path(folder), _read_records(Path(folder))).table().infer_objects()


def _rows(cell: int, record: Record, batches: list[Any]) -> pd.DataFrame:
    """Columns hold objects, so that whole numbers stay whole beside other cells' gaps."""
    seeds = record["seeds"]
    columns = {"cell": cell} | {key: record[key] for key in ("name", *PARTS)}
    columns |= {"run": range(len(seeds)), "seed": seeds, "format_version": FORMAT_VERSION}
    columns["batch"] = [run // record["batch_size"] for run in range(len(seeds))]
    for part, options in record["options"].items():
        for option, value in options.items():
            name = f"{part}.{option}"
            columns[name] = json.dumps(value) if isinstance(value, list | dict) else value
            if name == "env.graph_seed" and value is None:
                columns[name] = seeds
            if name in record["labels"]:
                columns[f"{name}.label"] = record["labels"][name]
    measures = [pd.DataFrame(batch, dtype=object) for batch in batches]
    keys = pd.DataFrame(columns, dtype=object)
    return pd.concat([keys, pd.concat(measures, ignore_index=True)], axis=1)


def _identify(record: Record) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()[:16]


def _difference(stored: Sequence[Record], wanted: Sequence[Record]) -> str:
    """The first thing in which two sweeps differ."""
    if len(stored) != len(wanted):
        return f"it has {len(stored)} cells, and this one {len(wanted)}"
    cell = next(i for i, record in enumerate(stored) if _identify(record) != _identify(wanted[i]))
    old, new = _facts(stored[cell]), _facts(wanted[cell])
    fact = next((name for name in old | new if old.get(name) != new.get(name)), "the record")
    return f"cell {cell} differs in {fact}"


def _facts(record: Record) -> dict[str, str]:
    facts = {key: record.get(key) for key in ("name", *PARTS, "seeds")}
    for part, options in record["options"].items():
        facts |= {f"{part}.{option}": value for option, value in options.items()}
    for name, version in record["sources"].items():
        facts[f"the {'release' if name == 'norm-envs' else 'content'} of {name}"] = version
    facts |= {key: record[key] for key in ("labels", "batch_size")}
    return {name: json.dumps(value, sort_keys=True) for name, value in facts.items()}


def _read_records(folder: Path) -> list[Record]:
    if not (path := folder / MANIFEST).is_file():
        raise InputError(f"{folder} holds no sweep: it has no {MANIFEST}.")
    manifest = _read_json(path)
    if (version := manifest.get("format_version")) != FORMAT_VERSION or "cells" not in manifest:
        raise InputError(
            f"{path} has format version {version}. This release reads sweeps of {FORMAT_VERSION}."
        )
    return manifest["cells"]


def _read_json(path: Path) -> dict[str, Any]:
    with contextlib.suppress(ValueError):
        if isinstance(content := json.loads(path.read_bytes()), dict):
            return content
    raise InputError(f"{path} is damaged. Move it away and run again.")

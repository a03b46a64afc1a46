"""Writing results: a folder has one writer, a file appears whole, and text in a CSV stays text."""

import contextlib
import io
import os
import zipfile
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pandas as pd

from norm_envs import InputError

_FORMULA_STARTS = ("=", "+", "-", "@")

# Finds a job's earlier results: files, and folders with all that they hold. It raises an InputError
# for results that the job may neither go on with nor replace.
Own = Callable[[], Collection[Path]]


def check_free(folder: Path, own: Own = list) -> None:
    """Refuse a folder that cannot be written, or holds more than hidden and `own` files."""
    nearest = nearest_existing(folder)
    if not nearest.is_dir():
        raise InputError(f"{nearest} is not a folder. Choose an empty or new folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"You may not write to {nearest}. Choose another folder.")
    if other := next(_other_files(folder, own()), None):
        raise InputError(
            f"{folder} holds {other.relative_to(folder).as_posix()}. Results never go into a "
            "folder that holds other files: choose an empty or new folder."
        )


@contextlib.contextmanager
def claim_folder(folder: Path, job: str, own: Own = list) -> Iterator[None]:
    """Make a free folder if need be, and be its only writer. A killed holder lets go.

    Args:
        folder: It gets a hidden `.lock`, unless it is refused.
        job: What runs there, such as "sweep", for the message to a second one.
        own: It is asked again under the lock, since a job may have come and gone.
    """
    check_free(folder, own)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"Another {job} is running in {folder}.") from None
    with held:
        check_free(folder, own)
        yield


def nearest_existing(path: Path) -> Path:
    """The path itself, or the nearest of its parents that exists."""
    return next(each for each in (path, *path.parents) if os.path.lexists(each))


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a hidden file beside `path`, then rename it. One writer at a time."""
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def write_files(folder: Path, files: Mapping[str, Any]) -> None:
    """Write each by its name: a table as .csv, a figure as .png, a dict of arrays as .npz."""
    encoders: dict[str, Any] = {".csv": _as_csv, ".png": as_png, ".npz": _as_npz}
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        is_plain = isinstance(content, str | bytes)
        write_atomically(path, content if is_plain else encoders[path.suffix](content))


def as_png(figure: Any) -> bytes:
    """A matplotlib figure as the content of a file."""
    figure.savefig(buffer := io.BytesIO(), format="png", dpi=110)
    return buffer.getvalue()


def _as_csv(frame: pd.DataFrame) -> str:
    """A table without its index. Text that a spreadsheet would run gets a leading `'`."""
    guarded = frame.rename(columns=_as_text)
    for place, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            values = [_as_text(value) for value in frame.iloc[:, place].tolist()]
            guarded.isetitem(place, pd.Series(values, frame.index, object))
    # With this line end, text that holds either of its characters is quoted.
    return guarded.to_csv(index=False, lineterminator="\r\n")


def _as_npz(arrays: Mapping[str, np.ndarray]) -> bytes:
    """`np.savez` would take the names `file` and `allow_pickle` for its own arguments."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array)
    return buffer.getvalue()


def _other_files(folder: Path, own: Collection[Path]) -> Iterator[Path]:
    for path in [] if folder in own else sorted(folder.glob("[!.]*")):
        if path.is_dir() and any(path in each.parents for each in own):
            yield from _other_files(path, own)
        elif path not in own:
            yield path


def _as_text(value: Any) -> Any:
    is_formula = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value

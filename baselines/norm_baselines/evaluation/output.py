"""Folders of results."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import norm_envs
from norm_baselines.files import check_free, nearest_existing, write_files

FORMAT_VERSION = 1


def write_folder(out: Path, kind: str, facts: Mapping[str, Any], files: Mapping[str, Any]) -> None:
    """Write the files, and `<kind>.json` with the versions and the facts: all or none."""
    check_free(out)
    manifest = {
        "format": f"norm-envs {kind}",
        "format_version": FORMAT_VERSION,
        "version": norm_envs.__version__,
        **facts,
    }
    files = {**files, f"{kind}.json": json.dumps(manifest, default=_plain) + "\n"}
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=nearest_existing(out)) as hidden:
        write_files(draft := Path(hidden, "draft"), files)
        check_free(out)  # Another evaluation may have finished meanwhile.
        if out.exists():  # It may be a mount, or somebody's current folder, so it stays.
            for name in files:
                (draft / name).rename(out / name)
        else:
            out.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(out)


def _plain(value: Any) -> Any:
    return dict(value) if isinstance(value, Mapping) else repr(value)

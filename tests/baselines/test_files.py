"""Writing result files."""

import os

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from norm_baselines.files import check_free, claim_folder, write_atomically, write_files
from norm_envs import InputError


def test_a_folder_has_one_holder(tmp_path):
    folder = tmp_path / "new" / "folder"
    with (
        claim_folder(folder, "job"),
        pytest.raises(InputError, match="Another job"),
        claim_folder(folder, "job"),
    ):
        pass
    with claim_folder(folder, "job"):
        pass


def test_a_folder_is_checked_again_once_held(tmp_path):
    def own():
        if (tmp_path / ".lock").exists():
            (tmp_path / "late.csv").touch()
        return []

    with pytest.raises(InputError, match=r"late\.csv"), claim_folder(tmp_path, "job", own):
        pass


def test_a_refused_folder_is_left_untouched(tmp_path):
    (mine := tmp_path / "mine.txt").touch()
    with pytest.raises(InputError, match="other files"), claim_folder(tmp_path, "job"):
        pass
    assert list(tmp_path.iterdir()) == [mine]


def test_an_own_folder_covers_all_in_it_and_an_own_file_only_itself(tmp_path):
    (tmp_path / "part").mkdir()
    for name in ("part/ours.csv", "part/mine.csv", ".hidden"):
        (tmp_path / name).touch()
    check_free(tmp_path, lambda: [tmp_path])
    check_free(tmp_path, lambda: [tmp_path / "part"])
    with pytest.raises(InputError, match=r"holds part/mine\.csv"):
        check_free(tmp_path, lambda: [tmp_path / "part/ours.csv"])


def test_an_interrupted_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(_):
        raise OSError("No space left on device")

    write_atomically(tmp_path / "file", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "file", "new")
    assert (tmp_path / "file").read_text() == "old"


def test_formulas_become_text_and_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame({"=head": ["-a", " +b", "c=d"], "mixed": [-1, "@e", None], "x": -0.5})
    write_files(tmp_path, {"table.csv": frame})
    lines = (tmp_path / "table.csv").read_text().splitlines()
    assert lines == ["'=head,mixed,x", "'-a,-1,-0.5", "' +b,'@e,-0.5", "c=d,,-0.5"]


@given(st.text("=+-@\t\r\n,\"' aé", min_size=1))
def test_any_text_is_one_cell_and_no_formula(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    write_files(path.parent, {path.name: pd.DataFrame({"number": [1], "text": [text]})})
    (read,) = pd.read_csv(path, dtype=str, keep_default_na=False)["text"]
    assert read in (text, f"'{text}")
    assert not read.lstrip().startswith(tuple("=+-@"))

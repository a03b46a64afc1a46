"""Edge lists as text: read as declared, or else only if they have one plausible meaning."""

import csv
import io
import re
import unicodedata
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from norm_envs.checks import InputError
from norm_envs.populations import ambiguity
from norm_envs.populations.columns import Columns, declared_columns, usual_columns
from norm_envs.populations.graph import check_size

_GAP = r"|nan|NaN|None|NULL|null|NaT|\\N|<NA>|#?N/A|#[A-Z/0]+[!?]"
_COMMENT = r"\s*(?!#N/A|#[A-Z/0]+[!?])[#%]"
# What networkx appends, and a comment after an edge
_NOTE = r"""[\s,;|]\{['"}].*|^( *[^\s,;|]+(?: +[^\s,;|]+)+?|[-\d\s.,;|]+)\s# [^"]*$"""
_BLANKS = r"\s+"
_SAMPLE = 10_000  # The lines whose shape is checked.

Lines = dict[int, str]  # By line number.


def read_edge_list(text: str, header: bool | None, columns: Columns) -> np.ndarray:
    """The (E, 2) labels of the edges' ends."""
    lines = _content(text)
    top = 0 if header is False else _header_line(lines, header, columns)
    heading = lines.get(top, "")
    named = heading if any(map(str.isalpha, heading)) else ""  # Joined files repeat such a header.
    if not (lines := {n: line for n, line in lines.items() if n > top and line != named}):
        raise InputError("It holds no edges.")
    separator = _separator(named or lines[max(lines)])
    rows = [_fields(line, separator) for line in islice(lines.values(), _SAMPLE)]
    titles, widths = _fields(heading, separator), [len(row) for row in rows]
    if heading.startswith('"') and set(widths) == {len(titles) + 1}:
        titles.insert(0, "")  # R gives its column of row names no title.
    if named and max(widths) > max(len(titles), heading.count(separator) + 1):
        raise _at(lines, widths.index(max(widths)), "it has more fields than the header has names")

    # Without a declaration all columns are read, so that `ambiguity` can compare them.
    ends = declared_columns(titles, width := max(2, *widths), columns)
    used = ends or [c for c in range(width) if titles[c : c + 1] != [""] or c >= width - 2]
    sample = np.array([row + [""] * (width - len(row)) for row in rows], object)[:, used]
    numbers = pd.to_numeric([field.replace(",", ".") for field in sample.flat], errors="coerce")
    numbers = numbers.reshape(sample.shape)
    fractions = (numbers > np.floor(numbers)).any(axis=0)
    kept = [column for i, column in enumerate(used[:8]) if i < 2 or not fractions[i]]
    cells, texts = _table(lines, separator, kept)
    edges, seen = pd.factorize(cells[:, :2].ravel())
    edges, names = edges.reshape(-1, 2), texts[seen]
    labels = as_numbers(names.tolist())
    pairs = np.array(labels, np.int64 if isinstance(labels[0], int) else object)[edges]

    rival = tuple(kept[i] for i in ambiguity.rival_columns(cells, texts))
    undeclared = header is None and not top
    if undeclared and len(pairs) > 1 and ambiguity.may_be_header(rows[0], pairs, text):
        advice = "set header=True if this is a header or counts, else header=False"
        raise _at(lines, 0, advice + f". The ends may be columns={rival}" * bool(rival))
    spaced = separator == _BLANKS and not named
    if advice := ambiguity.other_meaning(sample, numbers, rival, spaced):
        first = tuple(used[:2])
        raise _at(lines, 0, f"{advice}. If each line starts with one edge, set columns={first}")
    quotes_names = '"' in (heading or lines[min(lines)])
    _check_names(lines, edges, names, bare_na=quotes_names and '"NA"' not in text)
    return with_nodes(pairs, ambiguity.counted_nodes(_fields(heading, _separator(heading)), pairs))


def as_numbers(labels: list[Any]) -> list[Any]:
    """The labels as ints if all are plain whole numbers, such as `7` or `7.0` but not `007`."""
    texts = pd.Series(labels, dtype=object).astype(str)
    values = pd.to_numeric(texts, errors="coerce")
    exact = values.dtype.kind == "i" or ((values % 1 == 0) & (values.abs() < 2**53)).all()
    plain = exact and not texts.str.match(r"0\d").any()
    return values.astype(np.int64).tolist() if plain else labels


def with_nodes(pairs: np.ndarray, count: int) -> np.ndarray:
    """With a self-loop at each of `count` numbered nodes, which keeps those that have no edge."""
    if not count:
        return pairs
    check_size(count, 0)
    return np.vstack([pairs, np.arange(count).repeat(2).reshape(-1, 2) + (0 not in pairs)])


def _content(text: str) -> Lines:
    """All but empty rows, comments and the attributes that networkx appends."""
    lines: Lines = {}
    for number, line in enumerate(text.split("\n"), 1):
        if "#" in line or "%" in line or "{" in line:
            if lines and re.match(rf"{_COMMENT}\w[^,;]*[,;]", line):
                raise _at({number: line}, 0, "quote this if it is a name, or delete the comment")
            line = "" if re.match(_COMMENT, line) else re.sub(_NOTE, r"\1", line)
        if line.strip(' \t,;"'):
            lines[number] = line
    return lines


def _header_line(lines: Lines, header: bool | None, columns: Columns) -> int:
    """The number of the line that names the columns, or 0. Titles may stand above it."""
    wanted = {column for column in columns or () if isinstance(column, str)}
    for index, (number, line) in enumerate(islice(lines.items(), 10)):
        fields = _fields(line, separator := _separator(line))
        if wanted <= set(fields) if wanted else usual_columns(fields):
            above = {len(_fields(row, separator)) for row in islice(lines.values(), index)}
            if above == {len(fields)} and not header:
                raise _at(lines, index, "set header=True if a title is above, else header=False")
            return number
    return min(lines, default=0) if header or wanted else 0


def _separator(line: str) -> str:
    spaced = re.match(r"\s*\d+\s+\d+(\s|$)", line) and not re.fullmatch(r"\S+(\t\S+)+", line)
    bare = "" if spaced else re.sub(r'"[^"]*"', "x", line)
    return next((mark for mark in "\t;,|" if mark in bare), _BLANKS)


def _fields(line: str, separator: str) -> list[str]:
    if separator == _BLANKS:
        return [field.strip('"') for field in re.findall(r'"[^"]*"|\S+', line)]
    fields = csv.reader([line.rstrip(separator + " ")], delimiter=separator, skipinitialspace=True)
    return [field.strip() for field in next(fields)]


def _table(lines: Lines, separator: str, used: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Some columns as indices into their distinct texts, with one spelling for look-alikes."""
    titles = separator.replace(_BLANKS, " ").join(map(str, range(max(used) + 1)))
    file = io.StringIO("\n".join([titles, *lines.values()]))
    options = {"index_col": False, "dtype": object, "na_filter": False, "skipinitialspace": True}
    table = pd.read_csv(file, sep=separator, usecols=used, **options)[[*map(str, used)]]
    codes, texts = pd.factorize(table.to_numpy().ravel())
    if len(table) < len(lines) and (broken := [text for text in texts if "\n" in text]):
        raise InputError(f"The quotation mark before {broken[0][:40]!r} is not closed on its line.")
    tidy = [" ".join(unicodedata.normalize("NFKC", text).split()) for text in texts]
    merged, names = pd.factorize(np.array(tidy, object))
    return merged[codes].reshape(table.shape), names


def _check_names(lines: Lines, edges: np.ndarray, names: np.ndarray, bare_na: bool) -> None:
    texts = pd.Series(names, dtype=object)
    gaps = texts.str.fullmatch(_GAP + "|NA" * bare_na)
    no_value = gaps | texts.str.fullmatch("na|n/a|nan|null|none|inf", case=False)
    if no_value.any() and pd.to_numeric(texts[~no_value], errors="coerce").notna().all():
        gaps = no_value
    if gaps.any():
        raise _at(lines, gaps.to_numpy()[edges].any(axis=1).argmax(), "an edge needs two ends")
    spellings: dict[str, str] = {}
    for name in names:
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            raise InputError(
                f"The names {other!r} and {name!r} differ only in letter case. Spell them alike "
                "or, if they are two agents, pass the edges as an array or a networkx graph."
            )


def _at(lines: Lines, index: int, cause: str) -> InputError:
    number = list(lines)[index]
    return InputError(f"Line {number} ({lines[number].strip()[:60]!r}): {cause}.")

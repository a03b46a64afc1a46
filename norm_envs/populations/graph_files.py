"""Graph files, plain or gzipped. Only the nodes and the edges' ends are read."""

import csv
import gzip
import io
import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import scipy.io
import scipy.sparse
from pandas.errors import ParserError

from norm_envs.checks import InputError, within_limit
from norm_envs.populations.columns import Columns
from norm_envs.populations.edge_lists import as_numbers, read_edge_list, with_nodes
from norm_envs.populations.graph import Graph, check_size
from norm_envs.populations.user_graphs import from_labelled_edges, from_pairs, from_sparse

MAX_FILE_SIZE = 1_000_000_000
_OTHER_FORMATS = {".adjlist", ".dot", ".json", ".npy", ".npz", ".xlsx", ".zip", ".bz2"}


def read_graph_file(source: str | os.PathLike[str], header: bool | None, columns: Columns) -> Graph:
    """The graph in a file. Every error names the file."""
    try:
        return _read(Path(source), header, columns)
    except UnicodeDecodeError:
        cause = "Save it as UTF-8 text."
    except OSError as error:
        cause = f"{error.strerror or error}."
    except ElementTree.ParseError as error:
        cause = f"It is not valid XML: {error}."
    except ParserError as error:
        cause = f"A quotation mark may be unclosed. {error}"
    except (ValueError, OverflowError, EOFError, csv.Error, zlib.error) as error:
        cause = str(error)
    raise InputError(f"Cannot read the graph {source}: {cause}")


def _read(path: Path, header: bool | None, columns: Columns) -> Graph:
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    if ending in _OTHER_FORMATS:
        raise InputError(f"Load {ending} files yourself, and pass the graph or the matrix.")
    within_limit("bytes", path.stat().st_size, MAX_FILE_SIZE)
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig") as file:
        text = file.read(MAX_FILE_SIZE + 1)
    within_limit("characters once unpacked", len(text), MAX_FILE_SIZE)
    readers = [read for read, start, _ in _FORMATS if re.match(rf"(?i)\s*{start}", text)]
    readers += [read for read, _, endings in _FORMATS if ending in endings]
    if not readers:
        return from_pairs(read_edge_list(text, header, columns))
    if header or tuple(columns or (0, 1)) != (0, 1):
        raise InputError("Its format says where the edges are. Leave out header and columns.")
    return readers[0](text)


def _read_xml(text: str) -> Graph:
    """GraphML or GEXF. networkx drops nested nodes, and trips over data that we do not need."""
    root = ElementTree.fromstring(text)
    space = root.tag[: root.tag.find("}") + 1]
    if (graphs := len(root.findall(f"{space}graph"))) != 1:
        raise InputError(f"It holds {graphs} graphs. Save one, as GraphML or GEXF.")
    if root.find(f".//{space}hyperedge") is not None:
        raise InputError("It holds hyperedges. A game has two players: save them as plain edges.")
    try:
        nodes = {node.attrib["id"]: node.get("label") for node in root.iter(f"{space}node")}
        edges = [(e.attrib["source"], e.attrib["target"]) for e in root.iter(f"{space}edge")]
    except KeyError as error:
        raise InputError(f"A node or an edge lacks its attribute {error}.") from None
    return _labelled(nodes | {end: None for e in edges for end in e if end not in nodes}, edges)


def _read_gml(text: str) -> Graph:
    """GML, without the lines above the graph."""
    # networkx refuses repeated edges outside a multigraph, and any letter outside ASCII.
    if start := re.search(r"(?m)^[ \t]*graph\s*\[", text):
        text = (
            "\n" * text.count("\n", 0, start.end()) + "graph [ multigraph 1 " + text[start.end() :]
        )
    try:
        graph = nx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label=None)
        return _labelled(dict(graph.nodes(data="label")), graph.edges())
    except (nx.NetworkXError, AttributeError, IndexError, TypeError) as error:
        raise InputError(f"It is not valid GML: {error}.") from None


def _read_pajek(text: str) -> Graph:
    """Pajek. networkx merges nodes of one label, and misreads lists and any second section."""
    _, *parts = re.split(r"(?m)^[ \t]*\*(\w+)(.*)", re.sub(r"(?m)^[ \t]*%.*", "", text))
    sections = [(parts[i].lower(), parts[i + 1], parts[i + 2]) for i in range(0, len(parts), 3)]
    sections = [section for section in sections if section[0] != "network"]
    if not sections or not re.fullmatch(r"vertices(\s+\d+){1,2}\s*", "".join(sections[0][:2])):
        raise InputError("A Pajek file starts with *Vertices and their number.")
    count, *first_mode = map(int, sections[0][1].split())
    check_size(count, 0)
    listed = re.findall(r'(?m)^[ \t]*(\S+)[ \t]*(?:"(.*?)"|(\S*))', sections[0][2])
    nodes = {node: quoted or bare or None for node, quoted, bare in listed}
    if len(nodes) != count:
        nodes = {str(node): nodes.get(str(node)) for node in range(1, count + 1)}
    edges: list[tuple[str, str]] = []
    for kind, _, body in sections[1:]:
        rows = [row for line in body.split("\n") if (row := line.split())]
        if kind in ("edges", "arcs"):
            edges += [(row[0], row[1] if row[1:] else "") for row in rows]
        elif kind in ("edgeslist", "arcslist"):
            edges += [(row[0], end) for row in rows for end in row[1:]]
        elif kind == "matrix":
            ids, skip = list(nodes), sum(first_mode)
            entries, height, width = np.array(body.split(), float), skip or count, count - skip
            if len(entries) != height * width:
                raise InputError(f"Its matrix has {len(entries)} entries, not {height} x {width}.")
            edges += [(ids[i // width], ids[skip + i % width]) for i in np.flatnonzero(entries)]
        else:
            raise InputError(f"It holds a further section, *{kind}. Save one network by itself.")
    return _labelled(nodes, edges)


def _read_matrix_market(text: str) -> Graph:
    """Matrix Market, whose rows count from 1."""
    # The Network Repository starts many files with one percent sign, where SciPy wants two.
    data = re.sub(r"\A\s*%+", "%%", text.rstrip() + "\n").encode()
    rows, _, entries, *_ = scipy.io.mminfo(io.BytesIO(data))
    check_size(rows, entries // 2)
    graph = from_sparse(scipy.sparse.coo_array(scipy.io.mmread(io.BytesIO(data))))
    return graph._replace(labels=range(1, rows + 1))


def _read_konect(text: str) -> Graph:
    """KONECT: edges under `% sym`, `% asym` or `% bip`, and perhaps `% edges left right`."""
    pairs = read_edge_list(text, header=False, columns=(0, 1))
    counts = re.match(rf"\s*.*\n% *{len(pairs)} +(\d+) +(\d+)", text)
    sizes = [int(size) for size in counts.groups()] if counts and pairs.dtype != object else [0, 0]
    # Each side of a two-mode network is numbered by itself.
    if re.match(r"\s*% *bip", text):
        sides = [from_pairs(_completed(pairs[:, [s, s]], sizes[s])).labels for s in (0, 1)]
        nodes = [
            (side, id) for side, ids in zip(("left", "right"), sides, strict=True) for id in ids
        ]
        edges = [(("left", left), ("right", right)) for left, right in pairs.tolist()]
        return from_labelled_edges(nodes, edges)
    return from_pairs(_completed(pairs, max(sizes)))


def _completed(pairs: np.ndarray, count: int) -> np.ndarray:
    return with_nodes(pairs, count) if count and pairs.max() <= count else pairs


def _labelled(nodes: dict[Any, Any], edges: Iterable[tuple[Any, Any]]) -> Graph:
    """Nodes go by their labels if each has one of its own, else by their ids."""
    graph = from_labelled_edges(list(nodes), edges)
    labels = list(nodes.values() if len(set(nodes.values()) - {None}) == len(nodes) else nodes)
    numbers = as_numbers(labels)
    return graph._replace(labels=numbers if len(set(numbers)) == len(nodes) else labels)


# A file declares its format by how it starts or, failing that, by its ending.
_FORMATS = (
    (_read_xml, r"<(\?xml|graphml|gexf)\b", (".graphml", ".gexf")),
    (_read_gml, r"graph\s*\[\s", (".gml",)),
    (_read_pajek, r"\*(vertices|network)\b", (".net", ".paj")),
    (_read_matrix_market, "%+MatrixMarket", (".mtx",)),
    (_read_konect, r"% *(a?sym|bip)\b", ()),
)

"""What tables are called in SQL. A name tells its file, so that a query reads no other."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import count
from pathlib import PurePosixPath
from unicodedata import category, normalize
from weakref import WeakKeyDictionary

from .collection import Collection, File
from .datasets import Dataset
from .file_tables import file_tables

# Those that DuckDB does not take as a table's name without quotes.
_KEYWORDS = """
    all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by
    case cast check collate collation column concurrently constraint create cross default deferrable
    desc describe distinct do else end except false fetch for foreign freeze from full glob group
    having ilike in initially inner intersect into is isnull join lambda lateral leading left like
    limit natural not notnull null offset on only or order outer overlaps pivot pivot_longer
    pivot_wider placing positional primary qualify references returning right select semi show
    similar some summarize symmetric table tablesample then to trailing true union unique unpack
    unpivot using variadic verbose when where window with
"""
KEYWORDS = frozenset(_KEYWORDS.split())

_known: WeakKeyDictionary[Collection, tuple[list[File], dict[str, File]]] = WeakKeyDictionary()


def tables_of(collection: Collection, file: File) -> dict[str, Dataset]:
    """By their names in SQL, in reading order."""
    datasets = file_tables(collection, file).datasets
    files = stems(collection)
    stem = next((s for s, one in files.items() if one.name == file.name), None) or _stem(file.name)
    if len(datasets) == 1:
        return {stem: datasets[0]}
    tables: dict[str, Dataset] = {}
    for ending, dataset in zip(_endings(file, datasets), datasets, strict=True):
        for free in _numbered(ending):
            # No stem has two underscores in a row, so that name cannot be another file's.
            is_ours = stem_in(f"{stem}_{free}", files) == stem and f"{stem}_{free}" not in KEYWORDS
            if (name := f"{stem}{'_' if is_ours else '__'}{free}") not in tables:
                tables[name] = dataset
                break
    return tables


def stems(collection: Collection) -> dict[str, File]:
    """Each file, by what the names of its tables begin with. No file is read."""
    files = collection.files
    if not (known := _known.get(collection)) or known[0] != files:
        known = _known[collection] = files, _stems(files)
    return known[1]


def stem_in(table: str, stems: Container[str]) -> str | None:
    """The longest of these that a table's name begins with."""
    while table and table not in stems:
        table = table.rpartition("_")[0]
    return table or None


def plain_name(text: str) -> str:
    """In lower case, with one `_` for each run of signs. Letters of any script stay."""
    kept = (c if category(c)[0] in "LMN" else " " for c in normalize("NFKC", text).lower())
    return "_".join("".join(kept).split())


def _stems(files: Sequence[File]) -> dict[str, File]:
    """Files of one stem are told apart by their extensions, their folders or at last a number."""
    alike: dict[str, list[File]] = {}
    for file in files:
        alike.setdefault(_stem(file.name), []).append(file)
    found = {stem: group[0] for stem, group in alike.items() if len(group) == 1}
    for group in alike.values():
        if group[1:]:
            for name, file in zip(_told_apart(group), group, strict=True):
                found[next(n for n in _numbered(name) if n not in found)] = file
    return found


def _told_apart(files: list[File]) -> list[str]:
    paths = [PurePosixPath(file.name) for file in files]
    shared = set.intersection(*(set(path.parent.parts) for path in paths))
    bare = [
        _usable(" ".join([*(p for p in x.parent.parts if p not in shared), x.stem])) for x in paths
    ]
    counts = Counter(bare)
    return [
        name if counts[name] == 1 else _usable(f"{name} {path.suffix}")
        for name, path in zip(bare, paths, strict=True)
    ]


def _stem(file_name: str) -> str:
    return _usable(PurePosixPath(re.sub(r"\.(gz|bz2|xz)$", "", file_name)).stem)


def _usable(text: str) -> str:
    name = plain_name(text) or "t"
    return f"t_{name}" if name[0].isdigit() or name in KEYWORDS else name


def _endings(file: File, datasets: Sequence[Dataset]) -> Iterator[str]:
    """The inner file and the sheet, and a number where these do not tell tables apart."""
    per_file = Counter(dataset.place.file for dataset in datasets)
    labels = []
    for place in (dataset.place for dataset in datasets):
        inner = (place.file or "").removeprefix(file.name)
        sheet = place.sheet if per_file[place.file] > 1 else None
        labels.append(plain_name(f"{PurePosixPath(inner).stem} {sheet or ''}"))
    counts, seen = Counter(labels), Counter[str]()
    for label in labels:
        seen[label] += 1
        yield label if label and counts[label] == 1 else f"{label}_{seen[label]}".lstrip("_")


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}_{number}" for number in count(2))

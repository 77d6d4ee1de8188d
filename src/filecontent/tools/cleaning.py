"""A document's tables as people save them, made into datasets."""

from __future__ import annotations

from ..document.model import Document
from .datasets import SEPARATOR, Column, Dataset


def datasets_of(document: Document) -> list[Dataset]:
    found = []
    for table in document.tables:
        if rows := table.rows():
            columns = tuple(
                Column(name or f"column_{at + 1}", "text", (SEPARATOR.join(values),))
                for at, (name, *values) in enumerate(zip(*rows, strict=True))
            )
            sample = tuple(map(tuple, rows[1:4]))
            found.append(Dataset(table.place, "", columns, len(rows) - 1, sample))
    return found

"""Sheets that calamine cannot be given as they are, rewritten as one column of cells.

A stray cell far from the rest would have it allocate gigabytes, and it shows a formula without a
stored result as blank. In the rewritten sheet, such a formula is text. It also gives a date before
1900 as a time, so the numbers below zero are noted on the way.
"""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator
from datetime import time
from io import BytesIO
from itertools import groupby
from zipfile import ZipFile

from ..office.package import Package
from .grid import Row, Sheet, before_epoch, cell_text, column_index, sparse_line
from .survey import attributes, whole_rows

_ROW_OR_CELL = re.compile(rb"<row\b([^>]*)>|<c\b([^>]*?)(?:/>|>(.*?)</c>)", re.DOTALL)
_REFERENCE = re.compile(rb"""\sr=["']([A-Z]{0,3})(\d{1,9})["']""")
_NEGATIVE = re.compile(rb"<v>(-\d{1,6}(?:\.\d+)?(?:[Ee]-\d+)?)</v>")
_FROM_1904 = re.compile(rb"""date1904=["'](?:1|true)""")
# Excel 5 kept macros in modules, which later versions list as sheets without a part.
_MODULE = re.compile(rb"""<(?:\w+:)?sheet\s(?![^>]*:id=["'][^"'])[^>]*>(?:</(?:\w+:)?sheet>)?""")
_FORMULA = rb"\s*<f\b([^>]*?)(?:/>|>([^<]*)</f>)"


class Repacked:
    """A copy of the workbook in which the sheets at `paths` are rewritten."""

    def __init__(self, package: Package, paths: set[str], no_result: bytes) -> None:
        self._uncalculated = re.compile(_FORMULA + no_result)
        self._places: dict[str, tuple[array[int], array[int]]] = {}
        self._negatives: dict[tuple[str, int, int], float] = {}
        workbook = package.main_part().path
        listing = _MODULE.sub(b"", package.read(workbook))
        self._is_1904 = bool(_FROM_1904.search(listing))
        copy = BytesIO()
        with ZipFile(copy, "w") as archive:
            for path in package:
                if not path.lower().endswith((".xml", ".rels")):
                    continue
                slices = [listing] if path.lower() == workbook.lower() else package.slices(path)
                with archive.open(path, "w") as member:
                    is_rewritten = path.lower() in paths
                    member.writelines(self._column(path, slices) if is_rewritten else slices)
        self.data = copy.getvalue()

    def rows(self, path: str, values: Iterable[object], sheet: Sheet) -> Iterator[Row]:
        """The rows of the original, from the `values` in the rewritten column."""
        path = path.lower()
        rows, columns = self._places[path]
        sheet.width = max(columns, default=-1) + 1
        cells = zip(rows, columns, values, strict=False)  # calamine leaves out blanks at the end
        for row, in_row in groupby(cells, key=lambda cell: cell[0]):
            texts = {
                column: cell_text(self._dated(value, (path, row, column)))
                for _, column, value in in_row
            }
            yield row, sparse_line(row, texts)

    def _dated(self, value: object, place: tuple[str, int, int]) -> object:
        if not isinstance(value, time) or (days := self._negatives.get(place, 0)) >= 0:
            return value
        return before_epoch(days, self._is_1904)

    def _column(self, path: str, slices: Iterable[bytes]) -> Iterator[bytes]:
        rows, columns = self._places[path.lower()] = array("L"), array("L")
        shared: dict[str | None, bytes] = {}
        row = column = -1
        yield b"<worksheet><sheetData>"
        for piece in whole_rows(slices):
            cells = []
            for match in _ROW_OR_CELL.finditer(piece):
                row_settings, settings, content = match.groups()
                place = _REFERENCE.search(settings if row_settings is None else row_settings)
                if row_settings is not None:
                    row, column = int(place[2]) - 1 if place else row + 1, -1
                    continue
                column = column_index(place[1]) if place else column + 1
                if content:
                    rows.append(row)
                    columns.append(column)
                    if negative := _NEGATIVE.search(content):
                        self._negatives[path.lower(), row, column] = float(negative[1])
                    name = place[1] + place[2] if place else b""
                    cell = self._cell(settings, content, name, shared)
                    cells.append(b'<row><c r="A%d"%s</c></row>' % (len(rows), cell))
            yield b"".join(cells)
        yield b"</sheetData></worksheet>"

    def _cell(
        self, settings: bytes, content: bytes, place: bytes, shared: dict[str | None, bytes]
    ) -> bytes:
        """The rest of a cell's tag, and its content."""
        formula = self._uncalculated.fullmatch(content)
        is_empty_text = b't="str"' in settings and b"<v" in content
        if not formula or is_empty_text:
            return _REFERENCE.sub(b"", settings) + b">" + content
        group = attributes(formula[1]).get("si") if formula[1] else None
        if formula[2]:
            shared[group] = place
        text = formula[2] or b"(the formula of %s, filled to here)" % shared.get(
            group, b"another cell"
        )
        return b' t="inlineStr"><is><t>=%s</t></is>' % text

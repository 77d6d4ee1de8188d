"""The values in Excel's formats, by calamine.

It holds a sheet as a full rectangle, so whoever calls it has to know the sheet's extent first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import time
from io import BytesIO

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .grid import Row, Sheet, address, before_epoch, dense_line


class Values:
    def __init__(self, data: bytes, is_1904: bool = False) -> None:
        self._is_1904 = is_1904
        self._workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        listed = self._workbook.sheets_metadata
        self._charts = {sheet.name for sheet in listed if sheet.typ == SheetTypeEnum.ChartSheet}
        self.sheets = [
            Sheet(sheet.name, is_hidden=sheet.visible != SheetVisibleEnum.Visible)
            for sheet in listed
        ]

    def rows(
        self,
        sheet: Sheet,
        numbers_at: Callable[[int, list[int]], Mapping[int, float]] | None = None,
        texts: Mapping[int, Mapping[int, str]] | None = None,
    ) -> Iterator[Row]:
        """Also notes the sheet's width and its merged cells.

        calamine gives a date before 1900 as a time, so `numbers_at` is asked what a row stores in
        the columns with times. `texts` replace values, by row and column.
        """
        if sheet.name in self._charts:
            return
        cells = self._workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
        sheet.merged = [f"{address(*a)}:{address(*b)}" for a, b in cells.merged_cell_ranges or ()]
        if cells.start is None or cells.end is None:
            return
        sheet.width = cells.end[1] + 1
        indent = "," * cells.start[1]
        rows: Iterator[Sequence[object]] = cells.iter_rows(preserve_errors=True)
        for index, values in enumerate(rows):
            if texts and index in texts:
                values = [texts[index].get(at, v) for at, v in enumerate(values, len(indent))]
            if values.count("") == len(values):
                continue
            line = dense_line(values)
            if numbers_at and ":" in line and time in map(type, values):
                by_column = dict(enumerate(values, len(indent)))
                times = [at for at, value in by_column.items() if isinstance(value, time)]
                numbers = numbers_at(index, times)
                for at in times:
                    if numbers.get(at, 0) < 0:
                        by_column[at] = before_epoch(numbers[at], self._is_1904)
                        line = dense_line(list(by_column.values()))
            yield index, indent + line

    def first_column(self, sheet: Sheet) -> Iterator[object]:
        cells = self._workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
        rows = cells.iter_rows(preserve_errors=True) if cells.start else ()
        return (row[0] for row in rows)

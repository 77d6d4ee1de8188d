"""The values in Excel's formats, by calamine.

It holds a sheet as a full rectangle, so whoever calls it has to know the sheet's extent first.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from io import BytesIO

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .grid import Row, Sheet, address, dense_line


class Values:
    def __init__(self, data: bytes) -> None:
        self._workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        listed = self._workbook.sheets_metadata
        self._charts = {sheet.name for sheet in listed if sheet.typ == SheetTypeEnum.ChartSheet}
        self.sheets = [
            Sheet(sheet.name, is_hidden=sheet.visible != SheetVisibleEnum.Visible)
            for sheet in listed
        ]

    def rows(self, sheet: Sheet) -> Iterator[Row]:
        """Also notes the sheet's width and its merged cells."""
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
            if values.count("") < len(values):
                yield index, indent + dense_line(values)

    def first_column(self, sheet: Sheet) -> Iterator[object]:
        cells = self._workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
        rows = cells.iter_rows(preserve_errors=True) if cells.start else ()
        return (row[0] for row in rows)

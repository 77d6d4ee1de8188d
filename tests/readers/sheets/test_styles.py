import struct

from make_documents import odf, record, saved, text_of, workbook, xls
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font


def test_fonts_formats_and_merged_cells_in_xlsx():
    book = workbook([["a,b", "old", "ü", 0.07], [None, 1]])
    sheet = book.active
    sheet["B1"].font, sheet["C1"].font = Font(strike=True), Font(name="Wingdings")
    sheet["D1"].number_format = "0%"
    sheet["C2"] = CellRichText("120", TextBlock(InlineFont(vertAlign="superscript"), "2"))
    sheet.merge_cells("A1:A3")
    assert text_of(saved(book)).endswith('"a,b",~~old~~,✓,7%\n"a,b",1,120²')


def test_fonts_formats_and_controls_in_xls():
    shared = record(0x31, bytes(16)) + record(0x31, struct.pack("<8xH6x", 1))
    shared += record(0xE0, struct.pack("<HH16x", 0, 9))
    shared += record(0xFC, struct.pack("<8xHBH4sHH", 4, 8, 1, b"1202", 3, 1))
    cells = record(0xFD, struct.pack("<3HI", 0, 1, 0, 0))
    cells += record(0x5D, struct.pack("<4H14x3H6x", 0x15, 18, 11, 1, 0x12, 8, 1))
    assert text_of(xls([[0.07]], cells, shared)).endswith("7%,120²\n[Checkbox: ☒]")


def test_fonts_and_formats_in_ods():
    style = (
        '<style:style style:name="up" style:family="text">'
        '<style:text-properties style:text-position="super 58%"/></style:style>'
    )
    table = (
        '<table:table table:name="T"><table:table-row>'
        '<table:table-cell office:value-type="percentage" office:value="0.07"/><table:table-cell>'
        '<text:p>120<text:span text:style-name="up">2</text:span></text:p>'
        "</table:table-cell></table:table-row></table:table>"
    )
    assert text_of(odf("spreadsheet", table, style)).endswith("7%,120²")

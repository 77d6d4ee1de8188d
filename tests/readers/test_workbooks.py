import io
import re
import struct
from datetime import date, datetime, time, timedelta

import pytest
from make_documents import (
    dot,
    odf,
    reading_of,
    record,
    saved,
    text_of,
    unzipped,
    workbook,
    xls,
    xlsx,
    zipped,
)
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image

from filecontent.errors import LockedFileError

SHEET = "xl/worksheets/sheet1.xml"
VALUES = {
    "0.1234567890123456": 0.1234567890123456,
    "12345678901234": 12345678901234,
    "007": "007",
    '"a,""b""\nc"': 'a,"b"\nc',
    "TRUE": True,
    "2024-02-29": date(2024, 2, 29),
    "2024-02-29T13:05:09": datetime(2024, 2, 29, 13, 5, 9),
    "13:05:00": time(13, 5),
    "30:15:00": timedelta(hours=30, minutes=15),
    "#DIV/0!": "#DIV/0!",
}


def rewritten(data, change):
    parts = unzipped(data)
    return zipped(parts | {SHEET: change(parts[SHEET])})


@pytest.mark.parametrize("formula", [[], ['=SUM(A1:B1)&"<"']], ids=["as it is", "repacked"])
def test_values_are_as_stored(formula):
    text = text_of(xlsx([[*VALUES.values(), *formula]]))
    assert text == "## Sheet: Sheet\n" + ",".join(
        [*VALUES, *['"=SUM(A1:B1)&""<"""'] * len(formula)]
    )


def test_a_formula_with_a_result_gives_the_result():
    data = rewritten(xlsx([["=1+1"]]), lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>2</v>", xml))
    assert text_of(data) == "## Sheet: Sheet\n2"


def test_every_row_arrives():
    lines = text_of(xlsx([[n, f"row {n}"] for n in range(1, 5001)])).splitlines()
    assert lines[1:] == [f"{n},row {n}" for n in range(1, 5001)]


def test_what_is_hidden_is_kept_and_marked():
    book = workbook([["a", "b"], ["c", "d"]], Secret=[["e"]], Empty=[])
    book["Secret"].sheet_state = "veryHidden"
    book.active.row_dimensions[2].hidden = book.active.column_dimensions["B"].hidden = True
    assert text_of(saved(book)) == (
        "## Sheet: Sheet\nHidden columns: B\na,b\n[hidden row] c,d\n\n"
        "## Sheet: Secret (hidden)\ne\n\n## Sheet: Empty"
    )


def test_comments_links_merged_cells_and_pictures():
    book = workbook()
    sheet = book.active
    sheet["C5"] = "Total"
    sheet["C5"].comment, sheet["C5"].hyperlink = Comment("Check", "Bo"), "https://example.com/"
    sheet.merge_cells("C5:D5")
    sheet.add_image(Image(io.BytesIO(dot())), "A1")
    assert text_of(saved(book)) == (
        "## Sheet: Sheet\nMerged cells: C5:D5\n[row 5]\n,,Total\n[Comment on C5 by Bo: Check]\n"
        "[Link on C5: https://example.com/]\n<picture 1: Picture>"
    )


@pytest.mark.parametrize("prefix", [b"", b"x:"])
def test_a_stray_cell_in_the_far_corner(prefix):
    def prefixed(xml):
        xml = xml.replace(b"xmlns=", b"xmlns:x=") if prefix else xml
        return re.sub(rb"<(/?)(?=\w)", rb"<\1" + prefix, xml)

    book = workbook([["a", 1]])
    book.active["XFD1048576"] = "stray"
    text = text_of(rewritten(saved(book), prefixed))
    assert text == "## Sheet: Sheet\na,1\n[row 1048576]\n[XFD1048576] stray"


def test_excel_97_with_a_hidden_row_a_comment_and_a_picture():
    picture = b"\0\x6e\x1e\xf0" + struct.pack("<I17x", 17 + len(dot())) + dot()
    records = [
        record(0x208, struct.pack("<H10xI", 1, 0x20)),
        record(0x5D, struct.pack("<4xHH", 25, 1)),
        record(0x1B6, struct.pack("<10xH6x", 5))
        + record(0x3C, b"\0Check")
        + record(0x3C, bytes(16)),
        record(0x1C, struct.pack("<5H", 0, 1, 0, 1, 2) + b"\0Bo"),
    ]
    data = xls([[1, 1 / 3], [2]], b"".join(records), record(0xEB, picture))
    assert text_of(data) == (
        "## Sheet: Sheet\n1,0.3333333333333333\n[hidden row] 2\n"
        "[Comment on B1 by Bo: Check]\n<picture 1>"
    )
    assert reading_of(data).parts[-1].load().payload.data == dot()


def test_excel_97_with_a_stray_cell():
    data = xls([[1]], record(0x203, struct.pack("<HHHd", 65535, 255, 0, 2)))
    assert text_of(data) == "## Sheet: Sheet\n1\n[row 65536]\n" + "," * 255 + "2"


def test_excel_97_with_a_password():
    with pytest.raises(LockedFileError):
        reading_of(xls([[1]], workbook_records=record(0x2F, bytes(6))))


def test_a_binary_workbook():
    def item(kind, data=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
            + bytes([len(data)])
            + data
        )

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    parts = unzipped(xlsx())
    listing = item(156, bytes(8) + wide("rId1") + wide("Data")) + item(144) + item(132)
    cells = item(0, struct.pack("<I7xB13x", 0, 0x10)) + item(5, struct.pack("<8xd", 2.5))
    cells += item(5, struct.pack("<IId", 1, 1, -5000.25))
    formats = item(47, bytes(16)) + item(47, struct.pack("<2xH12x", 22))
    links = parts["xl/_rels/workbook.xml.rels"].replace(b"/xl/worksheets", b"worksheets")
    data = {
        "[Content_Types].xml": parts["[Content_Types].xml"],
        "_rels/.rels": parts["_rels/.rels"].replace(b"workbook.xml", b"workbook.bin"),
        "xl/_rels/workbook.bin.rels": links.replace(b"sheet1.xml", b"sheet1.bin"),
        "xl/workbook.bin": listing,
        "xl/styles.bin": item(617, struct.pack("<I", 2)) + formats,
        "xl/worksheets/_rels/sheet1.bin.rels": '<Relationships><Relationship Id="L" '
        'Target="https://example.com/" TargetMode="External"/></Relationships>',
        "xl/worksheets/sheet1.bin": item(148, bytes(16))
        + item(145)
        + cells
        + item(146)
        + item(494, bytes(16) + wide("L") + wide("top") + wide("") + wide(""))
        + item(479, bytes(2) + b"\xff" * 4 + wide("&CDraft"))
        + item(130),
    }
    assert text_of(zipped(data)) == (
        "## Sheet: Data\n[hidden row] 2.5,1886-04-21T18:00:00\n"
        "[Link on A1: https://example.com/#top]\n"
        "Header or footer: Draft"
    )


def test_an_opendocument_sheet():
    def cell(settings, shown=""):
        content = shown and f"<text:p>{shown}</text:p>"
        return f"<table:table-cell {settings}>{content}</table:table-cell>"

    first = [
        cell('office:value="0.333333333333333" table:number-columns-repeated="2"', "0.33"),
        cell('office:date-value="2024-02-29"', "29/02/24"),
        cell('office:time-value="PT30H15M00S"', "06:15"),
        cell('office:value="0"', "#DIV/0!"),
        cell('table:formula="of:=[.A1]"'),
    ]
    blanks = cell('table:number-columns-repeated="16383"')
    rows = (
        f'<table:table-row table:visibility="collapse">{"".join(first)}</table:table-row>'
        f'<table:table-row table:number-rows-repeated="1048574">{blanks}</table:table-row>'
        f"<table:table-row>{blanks}{cell('', 'stray')}</table:table-row>"
    )
    assert text_of(odf("spreadsheet", f'<table:table table:name="T">{rows}</table:table>')) == (
        "## Sheet: T\n[hidden row] 0.333333333333333,0.333333333333333,2024-02-29,30:15:00,"
        "#DIV/0!,=[.A1]\n[row 1048576]\n[XFD1048576] stray"
    )


@pytest.mark.parametrize(("on_load", "expected"), [(True, "=1+1,0"), (False, "0,0")])
def test_a_zero_that_a_library_stored_for_a_result(on_load, expected):
    book = workbook([["=1+1", 0]])
    book.calculation.fullCalcOnLoad = on_load
    data = rewritten(saved(book), lambda xml: re.sub(rb"<v ?/>|<v></v>", b"<v>0</v>", xml))
    assert text_of(data) == f"## Sheet: Sheet\n{expected}"


def test_a_header_with_an_ampersand_and_a_link_with_a_fragment():
    book = workbook([["a"]])
    book.active.oddHeader.center.text = "R&&D"
    book.active["A1"].hyperlink = "https://example.com/"
    book.active["A1"].hyperlink.location = "top"
    expected = "a\n[Link on A1: https://example.com/#top]\nHeader or footer: R&D"
    assert text_of(saved(book)).endswith(expected)


def test_excel_97_with_links_and_a_footer():
    def counted(text, unit=2):
        data = f"{text}\0".encode("utf-16-le")
        return struct.pack("<I", len(data) // unit) + data

    def link(flags, content):
        return record(0x1B8, struct.pack("<28xI", flags) + content)

    url = b"\xe0\xc9\xea\x79" + bytes(12) + counted("https://example.com/", 1)
    file = b"\3\3" + bytes(14) + struct.pack("<HI", 1, 6) + b"a.pdf\0" + bytes(28)
    records = [
        record(0x14),
        record(0x15, b"\7\0\0&CDraft"),
        link(0x1D, counted("Site") + url + counted("top")),
        link(0x01, file),
        link(0x08, counted("Sheet!B2")),
        link(0x01, bytes(16)),
    ]
    reading = reading_of(xls([[1]], b"".join(records)))
    assert reading.parts == (
        "## Sheet: Sheet\n1\n[Link on A1: https://example.com/#top]\n[Link on A1: ../a.pdf]\n"
        "Header or footer: Draft",
    )
    assert reading.lost == ("the targets of some links",)


def test_an_opendocument_sheet_with_a_header():
    margins = (
        "<style:header><text:p>Draft <text:sheet-name>???</text:sheet-name></text:p></style:header>"
        "<style:footer><text:p>Page <text:page-number>1</text:page-number></text:p></style:footer>"
    )
    table = '<table:table table:name="T" table:style-name="t"/>'
    style = '<style:style style:name="t" style:master-page-name="Default"/>'
    assert (
        text_of(odf("spreadsheet", table, style, margins)) == "## Sheet: T\nHeader or footer: Draft"
    )


@pytest.mark.parametrize("formula", [[], ["=1"]], ids=["as it is", "repacked"])
def test_dates_before_1900(formula):
    row = [date(1850, 5, 6), datetime(1812, 6, 24, 9, 30), -3, time(0), *formula]
    assert "\n1850-05-06,1812-06-24T09:30:00,-3,00:00:00" in text_of(xlsx([row]))


def test_backslashes_in_the_names_of_the_parts():
    parts = {name.replace("/", "\\"): part for name, part in unzipped(xlsx([["a"]])).items()}
    assert text_of(zipped(parts)) == "## Sheet: Sheet\na"

import struct

import pytest
from make_documents import (
    reading_of,
    text_of,
    unzipped,
    xlsx,
    zipped,
)

from filecontent.errors import DamagedFileError


def item(kind, data=b""):
    return (
        bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data
    )


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def test_a_binary_workbook():
    parts = unzipped(xlsx())
    listing = item(156, bytes(8) + wide("rId1") + wide("Data")) + item(144) + item(132)
    cells = item(0, struct.pack("<I7xB13x", 0, 0x10)) + item(5, struct.pack("<8xd", 2.5))
    cells += item(5, struct.pack("<IId", 1, 1, -5000.25))
    formats = item(47, bytes(16)) + item(47, struct.pack("<2xH12x", 22))
    links = parts["xl/_rels/workbook.xml.rels"].replace(b"/xl/worksheets", b"worksheets")
    data = {
        "[Content_Types].xml": parts["[Content_Types].xml"],
        "_rels/.rels": parts["_rels/.rels"].replace(b"workbook.xml", b"workbook.bin"),
        "xl/_rels/workbook.bin.rels": links.replace(b".xml", b".bin"),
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


def binary_workbook(cells, settings=b"", styles=b"", comments=b""):
    parts = unzipped(xlsx())
    links = parts["xl/_rels/workbook.xml.rels"].replace(b"/xl/worksheets", b"worksheets")
    return zipped(
        {
            "[Content_Types].xml": parts["[Content_Types].xml"],
            "_rels/.rels": parts["_rels/.rels"].replace(b"workbook.xml", b"workbook.bin"),
            "xl/_rels/workbook.bin.rels": links.replace(b".xml", b".bin"),
            "xl/workbook.bin": item(156, bytes(8) + wide("rId1") + wide("Data")) + settings,
            "xl/styles.bin": styles,
            "xl/comments1.bin": comments,
            "xl/worksheets/_rels/sheet1.bin.rels": '<Relationships><Relationship Id="C" '
            'Type="x/comments" Target="../comments1.bin"/></Relationships>',
            "xl/worksheets/sheet1.bin": item(0, bytes(25)) + cells,
        }
    )


def test_a_part_that_is_cut_anywhere_is_reported():
    parts = unzipped(binary_workbook(b"", styles=item(278) + item(279), comments=item(632)))
    path = "xl/worksheets/sheet1.bin"
    sheet = item(129) + (item(0, bytes(25)) + item(5, struct.pack("<8xd", 2.5))) * 2 + item(130)
    assert not reading_of(zipped(parts | {path: sheet})).lost
    assert reading_of(zipped(parts | {path: b""})).lost
    for end in range(1, len(sheet)):
        with pytest.raises(DamagedFileError):
            reading_of(zipped(parts | {path: sheet[:end]}))


def test_fonts_formats_and_comments():
    styles = item(43, bytes(25)) + item(43, struct.pack("<6xH17x", 1))
    styles += item(47, struct.pack("<2xHH10x", 9, 0))
    cells = item(5, struct.pack("<8xd", 0.07))
    cells += item(62, struct.pack("<I4xB", 1, 1) + wide("1202") + struct.pack("<IHH", 1, 3, 1))
    comments = item(632, wide("Bo")) + item(635, bytes(36)) + item(637, b"\0" + wide("Check"))
    assert text_of(binary_workbook(cells, styles=styles, comments=comments)) == (
        "## Sheet: Data\n7%,120²\n[Comment on A1 by Bo: Check]"
    )


def test_a_formula_that_was_never_calculated():
    tokens = struct.pack("<BIHBHB", 0x44, 70_000, 0xC000 | 300, 0x1E, 2, 0x05)
    cells = item(9, bytes(18) + struct.pack("<I", len(tokens)) + tokens)
    data = binary_workbook(cells, settings=item(157, bytes(24) + b"\1\0"))
    assert text_of(data) == "## Sheet: Data\n=KO70001*2"


def test_conditional_formatting_is_reported():
    lost = reading_of(binary_workbook(item(463, bytes(42)) * 2)).lost
    assert sum("conditional formatting" in one for one in lost) == 1

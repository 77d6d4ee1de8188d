import struct

from make_documents import (
    text_of,
    unzipped,
    xlsx,
    zipped,
)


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

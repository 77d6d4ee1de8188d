import pytest
from make_documents import odf, text_of, unzipped, zipped

from filecontent.readers.sheets.ods_rows import finished

DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>'
ROW = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}table-row"
CELLS = {
    "0.25": ('"float" office:value="0.25"', "0.3"),
    "25%": ('"percentage" office:value="0.25"', "25.0%"),
    "3 EUR": ('"currency" office:currency="EUR" office:value="3"', "3"),
    "2024-02-29": ('"date" office:date-value="2024-02-29"', "29/02/24"),
    '"é,&amp;"': ('"string"', "é,&amp;amp;"),
    "#N/A": ('"float" office:value="0"', "#N/A"),
    "TRUE": ('"boolean" office:boolean-value="true"', "WAHR"),
}


def row(kind, shown):
    return (
        '<table:table-row><table:table-cell table:number-columns-repeated="2"/>'
        f"<table:table-cell office:value-type={kind}><text:p>{shown}</text:p></table:table-cell>"
        "</table:table-row>"
    )


def book(rows, declaration=DECLARATION):
    parts = unzipped(odf("spreadsheet", f'<table:table table:name="T">{rows}</table:table>'))
    return parts | {"content.xml": declaration + parts["content.xml"]}


@pytest.mark.parametrize(("declaration", "bare"), [(DECLARATION, 9), (b"", 0)])
def test_bare_rows_keep_their_values_and_their_places(declaration, bare):
    parts = book("".join(row(*cell) for cell in CELLS.values()) * 2, declaration)
    assert sum(isinstance(one, list) for one in finished([parts["content.xml"]], {ROW})) == bare
    assert text_of(zipped(parts)).splitlines()[1:] == [f",,{field}" for field in CELLS] * 2


def test_rows_in_a_comment_are_none():
    kept, unused = row('"string"', "kept"), row('"string"', "unused")
    parts = book(f"{kept}<!--{unused * 2}-->{kept * 2}")
    assert text_of(zipped(parts)).splitlines()[1:] == [",,kept"] * 3

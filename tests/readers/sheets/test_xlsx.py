import io
import re
from datetime import date, datetime, time, timedelta

import pytest
from make_documents import (
    dot,
    reading_of,
    saved,
    text_of,
    unzipped,
    workbook,
    xlsx,
    zipped,
)
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image

from filecontent.errors import DamagedFileError, LimitError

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


def test_values_are_as_stored():
    text = text_of(xlsx([[*VALUES.values(), '=SUM(A1:B1)&"<"']]))
    assert text == "## Sheet: Sheet\n" + ",".join([*VALUES, '"=SUM(A1:B1)&""<"""'])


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


def test_dates_before_1900():
    row = [date(1850, 5, 6), datetime(1812, 6, 24, 9, 30), -3, time(0)]
    assert "\n1850-05-06,1812-06-24T09:30:00,-3,00:00:00" in text_of(xlsx([row]))


def test_backslashes_in_the_names_of_the_parts():
    parts = {name.replace("/", "\\"): part for name, part in unzipped(xlsx([["a"]])).items()}
    assert text_of(zipped(parts)) == "## Sheet: Sheet\na"


def test_a_module_of_macros_listed_as_a_sheet():
    parts = unzipped(xlsx([["a"]]))
    module = b'<sheets><sheet xmlns:r="r" name="Module1" sheetId="9" state="veryHidden" r:id=""/>'
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(b"<sheets>", module)
    reading = reading_of(zipped(parts))
    assert (reading.parts, reading.lost) == (("## Sheet: Sheet\na",), ("macros",))


def with_rows(rows, strings=""):
    parts = unzipped(xlsx([["a", date(2024, 1, 1)]]))
    parts[SHEET] = f"<worksheet><sheetData>{rows}</sheetData></worksheet>"
    parts["xl/sharedStrings.xml"] = f"<sst>{strings}</sst>"
    return zipped(parts)


def test_a_long_string_in_many_cells_is_past_the_limit():
    row = "<row>" + '<c t="s"><v>0</v></c>' * 10_000 + "</row>"
    with pytest.raises(LimitError, match="MAX_CHARACTERS"):
        reading_of(with_rows(row * 5, f"<si><t>{'x' * 32_000}</t></si>"))


@pytest.mark.parametrize(
    ("value", "code", "expected"),
    [
        (1e12, "[h]:mm", "24000000000000:00:00"),
        (1e12, "yyyy-mm-dd", "1000000000000"),
        (1, "d mmm", "1900-01-01"),
        (61, "d mmm", "1900-03-01"),
        (3, '0 "days"', "3 days"),
        (3, "[Red]0.0\\h", "3h"),
    ],
)
def test_a_number_in_a_format(value, code, expected):
    book = workbook([[value]])
    book.active["A1"].number_format = code
    assert text_of(saved(book)) == f"## Sheet: Sheet\n{expected}"


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<row><c><v>1</v></c><c/><c><v>0.14000000000000001</v></c></row>", "1,,0.14"),
        ("<row><c s='1' r='B3'>\n <v>45351</v>\n</c ></row>", "[row 3]\n,2024-02-29"),
        (
            '<row r="1"/><row r="2"><c r="B2"><v>2</v></c><c r="A2"><v>1</v></c></row>',
            "[row 2]\n1,2",
        ),
        ('<row><c t="s"><v>1</v></c><!-- <c><v>1</v></c> --></row>', "a&b\tc"),
        ('<row><c t="inlineStr"><is><t><![CDATA[<b>&amp;]]></t></is></c></row>', "<b>&amp;"),
        ('<row><c t="str"><f>""</f><v/></c><c><f>1+1</f><v/></c></row>', ",=1+1"),
        (
            '<row><c><f t="shared" si="0">C1</f></c><c><f t="shared" si="0"/></c></row>',
            '=C1,"=(the formula of A1, filled to here)"',
        ),
    ],
)
def test_cells_as_other_programs_write_them(rows, expected):
    runs = "<r><t>a&amp;</t></r><r><rPr/><t>b_x0009_c</t></r><rPh><t>sound</t></rPh>"
    assert text_of(with_rows(rows, f"<si/><si>{runs}</si>")) == f"## Sheet: Sheet\n{expected}"


def test_a_sheet_in_utf_16():
    data = rewritten(xlsx([[1, 2]]), lambda xml: xml.decode().encode("utf-16"))
    assert text_of(data) == "## Sheet: Sheet\n1,2"


def test_a_sheet_that_ends_early_is_damaged():
    with pytest.raises(DamagedFileError):
        reading_of(rewritten(xlsx([[1], [2]]), lambda xml: xml[: xml.index(b"</row>") + 6]))


@pytest.mark.parametrize("missing", ["styles", "media/", "drawings/", "worksheets/_rels/"])
def test_a_missing_part_is_reported_and_the_rest_is_read(missing):
    book = workbook([["words"]])
    book.active.add_image(Image(io.BytesIO(dot())))
    parts = unzipped(saved(book))
    reading = reading_of(zipped({at: parts[at] for at in parts if f"xl/{missing}" not in at}))
    assert "words" in reading.parts[0]
    assert "does not hold" in reading.lost[0]


def test_a_sheet_of_several_parts_has_each_row_on_its_line():
    words = "word " * 200
    book = workbook([[n, words] if n % 300 else [] for n in range(1, 700)])
    book.active.merge_cells("A200:A290")
    reading = reading_of(saved(book))
    assert len(reading.parts) > 1
    firsts = [row.partition(",")[0] for row in "\n".join(reading.parts).splitlines()[2:]]
    assert firsts == [str(200 if 200 < n <= 290 else n) if n % 300 else "" for n in range(1, 700)]


def test_rows_of_the_same_number_are_both_kept_beside_a_merged_cell():
    rows = (
        f'<row r="{row}"><c r="{column}{row}"><v>{value}</v></c></row>'
        for row, column, value in [(1, "A", 1), (2, "B", 2), (2, "B", 3)]
    )
    parts = unzipped(saved(workbook([[1]])))
    parts[SHEET] = (
        f'<worksheet><sheetData>{"".join(rows)}</sheetData><mergeCell ref="A1:A2"/></worksheet>'
    )
    assert text_of(zipped(parts)).splitlines()[-3:] == [",2", "[row 2]", "1,3"]

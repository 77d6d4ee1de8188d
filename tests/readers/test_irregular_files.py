"""Files that bend their format's rules, and that the usual programs open."""

import base64
import io
import struct
from datetime import datetime

import pytest
from make_documents import (
    docx,
    dot,
    eml,
    epub,
    odf,
    pptx,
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
from openpyxl.drawing.image import Image

from filecontent import FileContent, to_text
from filecontent.errors import DamagedFileError

HEAD = b"From: a@example.com\nContent-Transfer-Encoding: base64\n\n"
MANIFEST = {"META-INF/manifest.xml": '<manifest><file-entry full-path="styles.xml"/></manifest>'}
DATE_FORMATS = record(0xE0, bytes(20)) + record(0xE0, struct.pack("<HH16x", 0, 22))


@pytest.mark.parametrize("footer", ["____\nDev list", "\n-- \nhttp://x.org", "\nBye\nSee you all"])
@pytest.mark.parametrize("length", [5, 57, 100_000])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_base64_before_the_footer_of_a_list(footer, length, line_end):
    data = (HEAD + base64.encodebytes(b"a" * length) + footer.encode()).replace(b"\n", line_end)
    assert text_of(data, "a.eml") == f"From: a@example.com\n\n{'a' * length}\n\n{footer.strip()}"


def test_base64_in_several_padded_blocks():
    blocks = b"".join(map(base64.encodebytes, (b"one ", b"two, ", b"three")))
    assert text_of(HEAD + blocks, "a.eml").endswith("\none two, three")


@pytest.mark.parametrize("at", [10, 200, -10])
def test_damaged_base64_is_not_taken_for_a_footer(at):
    encoded = bytearray(base64.encodebytes(b"a" * 500))
    encoded[at] = ord("*")
    with pytest.raises(DamagedFileError):
        reading_of(HEAD + encoded, "a.eml")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_mail_in_utf16(encoding):
    mail = "From: a@example.com\nSubject: Grüße\nContent-Type: text/plain; charset=cp1252\n\nCafé"
    assert text_of(mail.encode(encoding), "a.eml").endswith("Subject: Grüße\n\nCafé")


@pytest.mark.parametrize("name", ["a.mbox", "Inbox"])
def test_a_mailbox_gives_each_message_and_attachment(name):
    messages = eml(">From me\n\nFrom 9:30 on\nwe meet"), eml("Two", {"a.txt": b"attached words"})
    data = b"".join(b"From - Mon Jan  1 09:00:00 2024\n%s\n" % one for one in messages)
    assert text_of(data, name) == "<file message 1.eml>\n<file message 2.eml>"
    text = to_text(FileContent.from_bytes(data, filename=name))
    assert "\nFrom me\n\nFrom 9:30 on\n" in text
    assert "attached words" in text


def test_a_module_of_macros_listed_as_a_sheet():
    parts = unzipped(xlsx([["a"]]))
    module = b'<sheets><sheet xmlns:r="r" name="Module1" sheetId="9" state="veryHidden" r:id=""/>'
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(b"<sheets>", module)
    reading = reading_of(zipped(parts))
    assert (reading.parts, reading.lost) == (("## Sheet: Sheet\na",), ("macros",))


def sheet_with_a_picture():
    book = workbook([["words"]])
    book.active.add_image(Image(io.BytesIO(dot())))
    return saved(book)


@pytest.mark.parametrize(
    ("build", "missing"),
    [
        (lambda: docx("words", dot()), "word/media/"),
        (lambda: docx("words", dot()), "word/_rels/"),
        (lambda: docx("words"), "word/numbering"),
        (lambda: pptx("words", notes="n"), "ppt/notesSlides/"),
        (lambda: pptx("words"), "ppt/slideLayouts/"),
        (lambda: xlsx([["words"]]), "xl/styles"),
        (sheet_with_a_picture, "xl/media/"),
        (sheet_with_a_picture, "xl/drawings/"),
        (sheet_with_a_picture, "xl/worksheets/_rels/"),
        (lambda: odf("text", "<text:p>words</text:p>", files=MANIFEST), "styles.xml"),
    ],
)
def test_a_missing_part_is_reported_and_the_rest_is_read(build, missing):
    parts = {path: part for path, part in unzipped(build()).items() if missing not in path}
    reading = reading_of(zipped(parts))
    assert "words" in reading.parts[0]
    assert "does not hold" in reading.lost[0]


@pytest.mark.parametrize(
    ("path", "change", "is_in_order"),
    [
        ("b/i.opf", lambda index: index.replace(b"A Book", b"A & B&nbsp;<br>"), True),
        ("META-INF/container.xml", lambda _: b"", True),
        ("b/i.opf", lambda index: index[:40], False),
        ("b/i.opf", lambda _: b"", False),
    ],
)
def test_a_book_with_a_malformed_index(path, change, is_in_order):
    parts = unzipped(epub("one", "two"))
    reading = reading_of(zipped(parts | {path: change(parts[path])}))
    assert reading.parts[-1] == ("one\n\ntwo" if is_in_order else "two\n\none")
    assert bool(reading.lost) != is_in_order


def formula(column, tokens, result=b"\3\0\0\0\0\0\xff\xff"):
    return record(0x06, struct.pack("<3H8s6xH", 5, column, 0, result, len(tokens)) + tokens)


def test_xls_formulas_that_were_never_calculated():
    total = b"\x25" + struct.pack("<4H", 0, 0, 0xC000, 1) + b"\x19\x10\0\0\x1e\2\0\x05"
    reading = reading_of(xls([[1, 2]], formula(1, total) + formula(2, b"\x41\xff\x7f")))
    assert reading.parts[0].endswith(",=SUM(A1:$B$1)*2,=(a formula that was never calculated)")
    assert reading.lost == ("some formulas that were never calculated",)


def test_an_empty_result_among_others_stays_empty():
    formulas = formula(0, b"\x17\0\0") + formula(1, b"\x1e\2\0", struct.pack("<d", 2))
    assert text_of(xls([], formulas)).endswith("\n,2")


def test_xls_dates_before_1900():
    cells = (
        record(0x203, struct.pack("<3Hd", 3, 1, 1, -5000.25))
        + record(0xBD, struct.pack("<3HiHiH", 3, 2, 1, -5000 << 2 | 2, 0, -3 << 2 | 2, 3))
        + record(0x27E, struct.pack("<3Hi", 3, 4, 1, -25 << 2 | 3))
        + record(0x203, struct.pack("<3Hd", 3, 5, 1, 0.5))
    )
    expected = "\n,1886-04-21T18:00:00,1886-04-22,-3,-6:00:00,12:00:00"
    assert text_of(xls([], cells, DATE_FORMATS)).endswith(expected)


def test_an_xlsx_date_before_1900_with_a_time_of_day():
    assert text_of(xlsx([[1, datetime(1812, 6, 24, 9, 30)]])).endswith("1,1812-06-24T09:30:00")


@pytest.mark.parametrize(
    "data",
    [
        b"<table><tr><td>A<td><table><tr><td>x<td>y</table></table>",
        rb"{\rtf1\intbl A\cell\itap2 x\nestcell y\nestcell{\*\nesttableprops\nestrow}"
        rb"\pard\intbl\cell\row\pard}",
    ],
)
def test_a_table_in_a_table_keeps_both_grids(data):
    assert text_of(data) == (
        "| A | [cell 1, below] |\n|---|---|\n\n[Cell 1]\n| x | y |\n|---|---|\n[End of cell 1]"
    )


def test_an_opendocument_list_goes_on_from_the_one_that_it_names():
    def listed(attributes, *items):
        content = "".join(f"<text:list-item><text:p>{x}</text:p></text:list-item>" for x in items)
        return f'<text:list text:style-name="N" {attributes}>{content}</text:list>'

    level = '<text:list-level-style-number text:level="1"/>'
    style = f'<text:list-style style:name="N">{level}</text:list-style>'
    body = listed('xml:id="a"', "A", "B") + listed("", "C") + listed('text:continue-list="a"', "D")
    assert text_of(odf("text", body, style)).endswith("1. C\n\n3. D")

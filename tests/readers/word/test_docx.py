import gc
import io
import weakref

import pytest
from docx import Document
from make_documents import (
    compound,
    docx,
    dot,
    raw_docx,
    reading_of,
    saved,
    text_of,
    unzipped,
    xlsx,
    zipped,
)

from filecontent.convert import reading_for
from filecontent.data.blob import Blob
from filecontent.data.payload import Payload
from filecontent.document.model import Figure
from filecontent.errors import LockedFileError
from filecontent.readers.budget import Budget
from filecontent.readers.word.docx import read as read_docx


def run(text, style=""):
    return f"<w:r><w:rPr><w:b/>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*content):
    return f"<w:p>{''.join(content)}</w:p>"


def test_headings_tables_comments_headers_and_footers():
    document = Document()
    document.add_heading("Plan", 2)
    document.add_comment(document.add_paragraph("Ship it.").runs, "Too soon", author="Ann")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "a|b"
    table.cell(0, 2).text, table.cell(1, 2).text = "c", "d"
    document.sections[0].header.paragraphs[0].text = "Draft"
    document.sections[0].footer.paragraphs[0].text = "Acme"
    assert text_of(saved(document)) == (
        "## Plan\n\nShip it.\n[Comment by Ann: Too soon]\n\n"
        "| a\\|b | | c |\n|---|---|---|\n| | | d |\n\nHeader: Draft\nFooter: Acme"
    )


def test_footnotes_and_endnotes():
    marks = '<w:r><w:footnoteReference w:id="2"/><w:endnoteReference w:id="2"/></w:r>'
    data = raw_docx(
        paragraph(run("Claim"), marks),
        footnotes=f'<w:footnote w:id="2">{paragraph(run("Foot"))}</w:footnote>',
        endnotes=f'<w:endnote w:id="2">{paragraph(run("End"))}</w:endnote>',
    )
    assert text_of(data) == "Claim[^1][^e1]\n\n[^1]: Foot\n\n[^e1]: End"


def test_clauses_have_the_numbers_that_word_shows():
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for depth, (start, form, pattern) in enumerate(
            [(4, "upperRoman", "%1."), (1, "lowerLetter", "%1(%2)")]
        )
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    item = '<w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr></w:pPr>'
    body = "".join(paragraph(item.format(depth), run("x")) for depth in (0, 1, 1, 0, 1))
    lines = text_of(raw_docx(body, numbering=numbering)).split("\n")
    assert lines == ["IV. x", "  IV(a) x", "  IV(b) x", "V. x", "  V(a) x"]


BOX = f"<w:pict><w:txbxContent>{paragraph(run('Boxed'))}</w:txbxContent></w:pict>"
MATH = "<m:num><m:r><m:t>a</m:t></m:r></m:num><m:den><m:r><m:t>b</m:t></m:r></m:den>"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (run("10") + run("2", '<w:vertAlign w:val="superscript"/>'), "10²"),
        (run("old", "<w:strike/>") + run("new", '<w:strike w:val="0"/>'), "~~old~~new"),
        (run("aside", "<w:vanish/>"), "[hidden: aside]"),
        (
            f"<w:del><w:r><w:delText>5</w:delText></w:r></w:del><w:ins>{run('6')}</w:ins>",
            "[deleted: 5]6",
        ),
        (f"<w:sdt><w:sdtPr/><w:sdtContent>{run('Filled in')}</w:sdtContent></w:sdt>", "Filled in"),
        (f"<m:oMath><m:f>{MATH}</m:f></m:oMath>", r"$\frac{a}{b}$"),
        ('<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), "μg"),
        ("<w:r><w:fldChar><w:checkBox><w:checked/></w:checkBox></w:fldChar></w:r>", "☒"),
        (
            run("See ") + f"<w:fldSimple w:instr='HYPERLINK \"x:y\"'>{run('this')}</w:fldSimple>",
            "See this\nLinks: [this](x:y)",
        ),
        (
            f"<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
            f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>",
            "Boxed",
        ),
    ],
)
def test_what_a_paragraph_may_hold(content, expected):
    assert text_of(raw_docx(paragraph(content))) == expected


def test_pictures_stand_in_place_and_are_given_once():
    data = docx("before", dot(), "between", dot("blue"), dot())
    assert text_of(data) == "before\n<picture 1>\nbetween\n<picture 2>\n[picture 1 again]"
    picture = reading_of(data).parts[1]
    assert (unzipped(data)[picture.picture.path], picture.is_page) == (dot(), False)


def test_a_picture_in_a_cell_follows_its_table():
    document = Document()
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text = "Logo"
    cells[1].paragraphs[0].add_run().add_picture(io.BytesIO(dot()))
    assert text_of(saved(document)) == "| Logo | [picture 1] |\n|---|---|\n<picture 1>"


def test_pictures_alone_are_pages():
    parts = reading_of(docx(dot(), dot("blue"))).parts
    assert [isinstance(part, Figure) and part.is_page for part in parts] == [True, True]


def test_embedded_files_are_delivered_and_other_objects_reported():
    body = paragraph(
        '<w:r><w:object><OLEObject r:id="package"/><OLEObject r:id="oleObject"/></w:object></w:r>'
    )
    data = raw_docx(body, package=xlsx([["inner", 7]]), oleObject=compound({"Equation": b"x"}))
    reading = reading_of(zipped(unzipped(data) | {"word/vbaProject.bin": b"x"}))
    assert "inner,7" in reading_for(reading.parts[0]).parts[0]
    assert reading.lost == ("macros", "embedded objects of other programs")


def test_a_reading_does_not_keep_its_file_alive():
    gc.disable()
    try:
        payload = Payload(docx("text", dot()))
        reading, alive = reading_for(Blob.of(payload)), weakref.ref(payload)
        del payload
        assert alive() is None
        assert reading.figures
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("name", "streams"),
    [
        ("a.docx", {"EncryptedPackage": b"x"}),
        ("a.pptx", {"EncryptedPackage": b"x"}),
        ("a.xlsx", {"EncryptedPackage": b"x"}),
        ("upload", {"EncryptedPackage": b"x"}),
        ("a.doc", {"WordDocument": bytes(11) + b"\1"}),
        ("a.ppt", {"PowerPoint Document": b"x", "Current User": bytes(12) + b"\xdf\xc4\xd1\xf3"}),
    ],
)
def test_a_password_is_named_as_the_cause(name, streams):
    with pytest.raises(LockedFileError, match=f'"{name}": it needs a password'):
        reading_of(compound(streams), name)


def test_the_symbol_font_is_read_as_it_is_shown():
    symbol = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
    content = run("5"), run("m", symbol), run("g"), run("\uf0b3\uf0b1", symbol)
    assert text_of(raw_docx(paragraph(*content))) == "5μg≥±"


def cell(content, setting=""):
    return f"<w:tc><w:tcPr>{setting}</w:tcPr>{content}</w:tc>"


def test_merged_cells_keep_their_spans():
    document = Document()
    table = document.add_table(3, 3)
    table.cell(0, 0).merge(table.cell(2, 1)).text = "a"
    blob = Blob.of(Payload(saved(document)))
    rows = read_docx(blob, Budget()).sections[0].blocks[0].cells
    spans = [[(cell.columns, cell.rows) for cell in row] for row in rows]
    assert spans == [[(2, 3), (1, 1)], [(1, 1)], [(1, 1)]]


def test_text_in_a_cell_that_is_merged_upwards_is_kept():
    rows = (
        cell(paragraph(run(text)), setting) + cell(paragraph(run("x")))
        for text, setting in (("a", '<w:vMerge w:val="restart"/>'), ("b", "<w:vMerge/>"))
    )
    body = "".join(f"<w:tr>{row}</w:tr>" for row in rows)
    assert text_of(raw_docx(f"<w:tbl>{body}</w:tbl>")) == "| a | x |\n|---|---|\n| b | x |"


def test_a_run_of_twelve_megabytes():
    assert text_of(raw_docx(paragraph(run("word" * 3_000_000)))).count("word") == 3_000_000


def test_ninety_nested_tables():
    body = paragraph(run("core"))
    for depth in range(90):
        body = f"<w:tbl><w:tr>{cell(paragraph(run(f'level{depth}')))}{cell(body)}</w:tr></w:tbl>"
    text = text_of(raw_docx(body))
    assert (text.count("level"), text.count("core")) == (90, 1)

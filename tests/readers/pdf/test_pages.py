import re
import zlib

import pytest
from corpus import ENTRIES, FOLDER, missing_phrases
from make_media import PAGE, drawn_pdf, image, pdf, place, raw_pdf, scan, scanned_pdf, source, write

from filecontent.data.blob import Blob
from filecontent.document import markdown
from filecontent.document.model import Figure, Location, Paragraph, Section
from filecontent.readers.budget import Budget
from filecontent.readers.pdf import pages
from filecontent.readers.pdf.copying import unlock

PROSE = "A line of ordinary prose that fills the body of the page.\n" * 5


def read(blob):
    return markdown.write(pages.read(blob, Budget()))


def text_of(data):
    return "\n".join(part for part in read(source(data)).parts if isinstance(part, str))


def pictures_of(data):
    parts = read(source(data)).parts
    return [(part.label, part.is_page) for part in parts if isinstance(part, Figure)]


def beside_prose(paint):
    return drawn_pdf(lambda canvas: (write(canvas, PROSE), paint(canvas)))


def with_font_map(content, mapping):
    """A page whose font maps these one-byte codes to Unicode."""
    pairs = "".join(f"<{ord(c):02x}><{u.encode('utf-16-be').hex()}>" for c, u in mapping.items())
    cmap = f"begincmap {len(mapping)} beginbfchar {pairs} endbfchar endcmap".encode()
    stream = b"<</Length %d>>stream\n%s\nendstream" % (len(cmap), cmap)
    return raw_pdf(
        b"BT /F 12 Tf 80 600 Td %s ET" % content, font=b"/ToUnicode 5 0 R", more=[stream]
    )


def test_each_page_is_a_section():
    assert pages.read(source(pdf("one two", "")), Budget()).sections == (
        Section(Location("page", "1"), (Paragraph("one two"),)),
        Section(Location("page", "2"), ()),
    )


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("the infor-\nmation is", "the information is"),
        ("an Anglo-\nSaxon king", "an Anglo-Saxon king"),
        ("a state-of-\nthe-art tool", "a state-of-the-art tool"),
        ("well-known and well-\nknown", "well-known and well-known"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_only_if_it_belongs_to_the_word(lines, expected):
    assert text_of(pdf(lines)) == f"[Page 1]\n{expected}"


def test_right_to_left_text_is_in_logical_order():
    assert "سلام" in text_of(with_font_map(b"(abc) Tj", {"a": "م", "b": "لا", "c": "س"}))
    hebrew = dict(zip("ABCD", "דגבא", strict=True))
    assert "אב גד" in text_of(with_font_map(b"(AB CD) Tj", hebrew))
    assert "with אב גד inside" in text_of(with_font_map(b"(english with AB CD inside) Tj", hebrew))


@pytest.mark.parametrize(
    ("above", "order"),
    [(b"(%s) Tj" % (b"A" * 20), "one.*two"), (b"[(AAAAAA) -6000 (AAAAAA)] TJ", "two.*one")],
    ids=["under prose", "in a table"],
)
def test_a_latin_line_with_wide_gaps_on_a_right_to_left_page(above, order):
    content = b"%s 0 -14 Td [(one) -9000 (two)] TJ" % above
    assert re.search(order, text_of(with_font_map(content, {"A": "א"})), re.DOTALL)


def test_signs_and_latin_words_in_a_right_to_left_line():
    content = b"(AAAAAAAA ) Tj (new york) Tj ( ) Tj (,) Tj (BC) Tj"
    assert "גב, new york אא" in text_of(
        with_font_map(content, dict(zip("ABC", "אבג", strict=True)))
    )


@pytest.mark.parametrize("turn", [b"1 0 0 1", b"0 1 -1 0"], ids=["upright", "turned"])
def test_arabic_as_a_browser_prints_it(turn):
    def word(*glyphs):
        spelled = (
            b"/Span<</ActualText<FEFF%s>>>BDC (x) Tj EMC" % glyph.encode("utf-16-be").hex().encode()
            for glyph in reversed(glyphs)
        )
        return b"/ReversedChars BMC %s EMC" % b" ".join(spelled)

    line = b"%s ( ) Tj %s" % (word(*"عليكم"), word("س", "لا", "م"))
    assert "سلام عليكم" in text_of(with_font_map(b"%s 80 600 Tm %s" % (turn, line), {"x": "ل"}))


def test_a_dynamic_xfa_form_gives_its_fields_and_values():
    packets = [b"<template><field name='Sum'/></template>", b"<datasets><Sum>42</Sum></datasets>"]
    data = raw_pdf(
        b"BT /F 12 Tf 80 600 Td (Please wait...) Tj ET",
        catalog=b"/NeedsRendering true/AcroForm<</XFA[(template)5 0 R(datasets)6 0 R]>>",
        more=[b"<</Length %d>>stream\n%s\nendstream" % (len(xml), xml) for xml in packets],
    )
    files = {part.name: part.payload.data for part in read(source(data)).parts[1:]}
    assert files == {"form template.xml": packets[0], "form datasets.xml": packets[1]}


def test_text_that_maps_to_nothing_is_replaced_by_the_page():
    data = with_font_map(b"(abcabcabc) Tj", {"a": "\ue001", "b": "\ue002", "c": "\ue003"})
    assert (text_of(data), pictures_of(data)) == ("[Page 1]", [("page 1", True)])


def ruled_table(canvas):
    canvas.grid([80, 200, 260, 500], [500, 480, 460, 420])
    canvas.setFillGray(0.8)
    for left, width in ((80, 120), (200, 60), (260, 240)):
        canvas.rect(left, 480, width, 20, fill=True)


def bar_chart(canvas):
    for number, height in enumerate((40, 120, 90)):
        canvas.rect(100 + 50 * number, 200, 30, height, fill=True)


def line_chart(canvas):
    canvas.lines([(100, 200, 200, 320), (200, 320, 300, 260), (300, 260, 400, 400)])


def scaled_chart_in_a_form(canvas):
    canvas.beginForm("chart")
    canvas.line(0, 0, 4, 3)
    canvas.endForm()
    canvas.transform(50, 0, 0, 50, 100, 200)
    canvas.doForm("chart")


def outlined_letters(canvas):
    for number in range(200):
        canvas.circle(100 + 10 * (number % 40), 500 - 14 * (number // 40), 4, fill=True)


@pytest.mark.parametrize(
    "paint",
    [
        bar_chart,
        line_chart,
        scaled_chart_in_a_form,
        lambda canvas: canvas.wedge(100, 200, 300, 400, 0, 250, fill=True),
        lambda canvas: place(canvas, image(40, 30), 100, 200, 200, 150),
    ],
)
def test_a_figure_brings_a_picture_of_its_page(paint):
    assert pictures_of(beside_prose(paint)) == [("page 1", False)]


@pytest.mark.parametrize(
    "paint",
    [
        ruled_table,
        lambda canvas: canvas.roundRect(80, 300, 400, 200, 6),
        lambda canvas: [canvas.circle(70, 680 - 15 * at, 2, fill=True) for at in range(5)],
    ],
)
def test_rules_boxes_and_bullets_do_not(paint):
    assert pictures_of(beside_prose(paint)) == []


def test_a_logo_is_reported_and_not_rendered():
    reading = read(source(beside_prose(lambda c: place(c, image(40, 20), 60, 720, 120, 50))))
    assert (len(reading.parts), reading.lost) == (1, ("logos or icons on page 1",))


def test_scans_and_outlines_are_the_page_itself():
    def stamped(canvas):
        place(canvas, scan("Total 42"), 0, 0, *PAGE)
        canvas.drawString(40, 770, "Case 1:26-cv-01234 Document 7 Filed 01/02/26 Page 1 of 9")

    assert pictures_of(scanned_pdf("a", "b")) == [("page 1", True), ("page 2", True)]
    assert pictures_of(drawn_pdf(stamped, outlined_letters)) == [("page 1", True), ("page 2", True)]


def test_a_scan_with_recognised_text_is_text_with_a_picture():
    data = beside_prose(lambda canvas: place(canvas, scan("x"), 0, 0, *PAGE))
    assert pictures_of(data) == [("page 1", False)]


def test_comments_markup_and_links():
    def paint(canvas):
        write(canvas, "Pay within thirty days")
        canvas.textAnnotation("Too soon", Rect=(300, 600, 320, 620))
        canvas.highlightAnnotation("", Rect=(79, 676, 101, 690))
        canvas.linkURL("https://example.com/terms", (79, 676, 101, 690))

    assert text_of(drawn_pdf(paint)).splitlines()[1:] == [
        "[highlighted: Pay] within thirty days",
        "[Comment: Too soon]",
        '[Link "Pay": https://example.com/terms]',
    ]


def test_a_wrapped_link_gives_its_address_once():
    def paint(canvas):
        for y, words, path in [(680, "Terms", "a"), (660, "apply", "a"), (640, "Prices", "b")]:
            canvas.drawString(80, y, words)
            canvas.linkURL(f"https://example.com/{path}", (78, y - 4, 130, y + 10))

    assert text_of(drawn_pdf(paint)).splitlines()[-2:] == [
        '[Link "Terms apply": https://example.com/a]',
        '[Link "Prices": https://example.com/b]',
    ]


def test_attached_files_are_inner_files():
    packed = zlib.compress(b"a,b\n1,2\n")
    stream = b"<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream" % (len(packed), packed)
    tree = b"/Names<</EmbeddedFiles<</Names[(a)<</Type/Filespec/F(rows.csv)/EF<</F 5 0 R>>>>]>>>>"
    attached = read(source(raw_pdf(b"", catalog=tree, more=[stream]))).parts[-1]
    assert isinstance(attached, Blob)
    assert (attached.name, attached.mime_type) == ("rows.csv", "text/csv")
    assert attached.payload.data == b"a,b\n1,2\n"


@pytest.mark.parametrize(
    "entry", [e for e in ENTRIES if e["mime"] == "application/pdf"], ids=lambda e: e["file"]
)
def test_real_files(entry):
    data = unlock(source((FOLDER / entry["file"]).read_bytes()), "password")
    text = text_of(data)
    assert missing_phrases(entry, text) == []
    assert f"[Page {entry['pages']}]" in text
    assert entry["phrases"] or pictures_of(data) == [("page 1", True)]
